// An admitted URL changes its kind when it is found in a new way, when its answer shows what it is, or when the rules
// change. That alters what it costs, so it is done under the crawl's exclusive lock and never by a commit.
import {
  acceptsContentType,
  admissionRules,
  depthAs,
  KINDS,
  linkKindOf,
  type Settings,
  type UrlCandidate,
  type UrlKind,
} from '@crawlfleet/model';
import type { Crawl } from '../crawls.ts';
import type { Sql } from '../database/database.ts';
import { depthsOfUrl, recordedKind } from '../kinds.ts';
import { LANE } from '../lanes.ts';
import { lockQueues, reopen, type CrawlTransaction } from './crawl-transaction.ts';
import type { PageRecord } from './page-record.ts';
import { scopeFor } from './scope.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from './url-changes.ts';

interface AdmittedUrl extends StoredUrl {
  url: string;
  referrerId: number | null;
  page: Pick<PageRecord, 'kind' | 'state' | 'content_type'> | null;
  inFrontier: boolean;
}

const READ = `
  SELECT ${STORED_URL}, u.url, u.referrer_id AS "referrerId",
    (SELECT json_build_object('kind', kind, 'state', state, 'content_type', content_type)
     FROM pages WHERE crawl_id = $1 AND url_id = u.id) AS page,
    (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS "inFrontier"
  FROM urls u WHERE crawl_id = $1 AND id = ANY($2::bigint[]) AND left_out IS NULL`;

const REPRICE = `
  UPDATE frontier f SET revisit = "isFree", lane = CASE
    WHEN lane <= ${LANE.fresh} THEN CASE WHEN "isFree" THEN ${LANE.revisit} ELSE ${LANE.fresh} END
    ELSE least(lane, ${LANE.lastRetry}) END
  FROM json_to_recordset($2::json) AS change (id bigint, "isFree" boolean)
  CROSS JOIN LATERAL (SELECT ctid FROM frontier WHERE crawl_id = $1 AND url_id = change.id LIMIT 1) found
  WHERE f.ctid = found.ctid AND f.revisit <> "isFree"
  RETURNING host, "isFree"`;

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

function fetchedAs(url: AdmittedUrl, { accept }: Settings): UrlCandidate['fetched'] {
  if (!url.page) return undefined;
  const { state, content_type: contentType = null } = url.page;
  const kind = url.page.kind ?? linkKindOf(depthsOfUrl(url)) ?? 'page';
  if (KINDS[kind].isFollowed) return { kind, isPage: state !== 'skipped' };
  return { kind, isPage: state === 'redirected' || (state === 'done' && acceptsContentType(accept, contentType)) };
}

/** Moves URLs of the frontier into the page budget, or out of it. */
async function reprice(transaction: CrawlTransaction, changes: KindChange[]): Promise<void> {
  const { sql, crawl } = transaction;
  const prices = changes.map((change) => ({
    id: change.url.id,
    isFree: !KINDS[change.kind].inBudget || (wasFetchedAs(change) && change.url.page?.state === 'done'),
  }));
  await lockQueues(
    transaction,
    changes.map(({ url }) => url.host),
  );
  const moved = await sql.query<{ host: string; isFree: boolean }>(REPRICE, [crawl.id, JSON.stringify(prices)]);
  for (const { host, isFree } of moved) transaction.queueOf(host).revisits += isFree ? 1 : -1;
}
