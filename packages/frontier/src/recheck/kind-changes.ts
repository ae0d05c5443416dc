// An admitted URL changes its kind when it is found in a new way, when its answer shows what it is, or when the rules
// change. That alters what it costs, so it is done under the crawl's exclusive lock and never by a commit.
import type { Crawl, Sql } from '@crawlfleet/database';
import { KINDS, recordedKind, type Header, type Settings, type UrlKind } from '@crawlfleet/model';
import {
  admissionRules,
  depthAs,
  depthsOfUrl,
  isAccepted,
  isFree,
  isRevisit,
  laneAfterRepricing,
  linkKindOf,
  type Page,
  type UrlCandidate,
} from '@crawlfleet/rules';
import { scopeFor } from '../admit/scope.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from '../admit/url-changes.ts';
import { lockQueues, reopen, type CrawlTransaction } from '../crawl-transaction.ts';
import { pageOfUrl } from '../pages.ts';

interface AdmittedUrl extends StoredUrl {
  url: string;
  referrerId: number | null;
  page: Pick<Page, 'kind' | 'state' | 'contentType'> | null;
  inFrontier: boolean;
}

const READ = `
  SELECT ${STORED_URL}, u.url, u.referrer_id AS "referrerId",
    ${pageOfUrl(['kind', 'state', 'contentType'])} AS page,
    (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS "inFrontier"
  FROM urls u WHERE crawl_id = $1 AND id = ANY($2::bigint[]) AND left_out IS NULL`;

const WAITING = `
  SELECT url_id AS id, host, lane, is_free AS "isFree" FROM frontier WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])`;

const REPRICE = `
  UPDATE frontier f SET is_free = "isFree", lane = change.lane
  FROM json_to_recordset($2::json) AS change (id bigint, "isFree" boolean, lane smallint)
  CROSS JOIN LATERAL (SELECT ctid FROM frontier WHERE crawl_id = $1 AND url_id = change.id LIMIT 1) found
  WHERE f.ctid = found.ctid`;

export interface KindChange {
  url: AdmittedUrl;
  kind: UrlKind;
}

/** Those of these URLs that are not of the kind that they should be, or were fetched as another. */
export async function findKindChanges(sql: Sql, crawl: Crawl, urlIds: number[]): Promise<KindChange[]> {
  if (urlIds.length === 0) return [];
  const urls = await sql.query<AdmittedUrl>(READ, [crawl.id, urlIds]);
  const inScope = await scopeFor(
    sql,
    crawl,
    urls.map(({ url }) => url),
  );
  const judge = admissionRules(crawl.settings);
  return urls.flatMap((url) => {
    const candidate = { ...url, depths: depthsOfUrl(url), fetched: fetchedAs(url, crawl.settings) };
    const { kind, leftOut } = judge(candidate, inScope(url.url));
    const change = { url, kind };
    return leftOut === null && (kind !== url.kind || needsFetching(change)) ? [change] : [];
  });
}

/** Gives these URLs the kinds that they should have. A row of another kind stays until its new answer comes. */
export async function changeKinds(transaction: CrawlTransaction, urlIds: number[]): Promise<void> {
  const { sql, crawl } = transaction;
  const found = await findKindChanges(sql, crawl, urlIds);
  const changes = new UrlChanges(crawl);
  for (const { url, kind } of found) changes.update(url, { ...url, kind, depths: depthsOfUrl(url) });
  await changes.write(sql);

  const toFetch = found.filter(needsFetching);
  for (const { url, kind } of toFetch) {
    transaction.enqueue({ urlId: url.id, host: url.host, kind, depth: depthAs(depthsOfUrl(url), kind) });
  }
  const waiting = found.filter(({ url }) => url.inFrontier);
  if (waiting.length > 0) await reprice(transaction, waiting);
  if (toFetch.length + waiting.length > 0) await reopen(transaction);
}

const wasFetchedAs = ({ url, kind }: KindChange): boolean => url.page?.kind === recordedKind(kind);

/** A URL with neither a page nor a place in the frontier is with a parser, whose commit notes it again. */
function needsFetching(change: KindChange): boolean {
  return change.url.page !== null && !change.url.inFrontier && !wasFetchedAs(change);
}

function fetchedAs(url: AdmittedUrl, settings: Settings): UrlCandidate['fetched'] {
  if (!url.page) return undefined;
  const { state, contentType = null } = url.page;
  const kind = url.page.kind ?? linkKindOf(depthsOfUrl(url)) ?? 'page';
  if (KINDS[kind].isFollowed) return { kind, isPage: state !== 'skipped' };
  const headers: Header[] = [['content-type', contentType ?? '']];
  return {
    kind,
    isPage: state === 'redirected' || (state === 'done' && isAccepted(settings, { url: url.url, headers })),
  };
}

/** Moves URLs of the frontier into the page budget, or out of it. */
async function reprice(transaction: CrawlTransaction, changes: KindChange[]): Promise<void> {
  const { sql, crawl } = transaction;
  const prices = new Map(
    changes.map(({ url, kind }) => [url.id, isFree({ kind, revisit: isRevisit(kind, url.page) })]),
  );
  await lockQueues(
    transaction,
    changes.map(({ url }) => url.host),
  );
  type Waiting = { id: number; host: string; lane: number; isFree: boolean };
  const moved = (await sql.query<Waiting>(WAITING, [crawl.id, [...prices.keys()]]))
    .filter((url) => url.isFree !== prices.get(url.id))
    .map((url) => ({ ...url, isFree: !url.isFree, lane: laneAfterRepricing(url.lane, !url.isFree) }));
  await sql.query(REPRICE, [crawl.id, JSON.stringify(moved)]);
  for (const url of moved) transaction.queueOf(url.host).freeUrls += url.isFree ? 1 : -1;
}
