import { URL_KINDS } from '@crawlfleet/model';
import { admissionRules, depthsOfUrl, type Admission, type Discovery } from '@crawlfleet/rules';
import { resolveUrl } from '@crawlfleet/url';
import { admit } from '../admit/admit.ts';
import { scopeFor } from '../admit/scope.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from '../admit/url-changes.ts';
import { lockQueues, type CrawlTransaction } from '../crawl-transaction.ts';
import { changeKinds } from '../recheck/kind-changes.ts';
import type { Range } from './ranges.ts';

interface Unfetched extends StoredUrl {
  url: string;
  referrerId: number | null;
  hops: number;
}

const UNFETCHED = `
  SELECT ${STORED_URL}, url, hops, referrer_id AS "referrerId"
  FROM urls u
  WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND (left_out = 'out_of_scope' OR NOT $4)
    AND (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = u.id) IS NULL`;

const OF_SEVERAL_KINDS = `
  SELECT id FROM urls WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND left_out IS NULL AND depths IS NOT NULL`;

/** Applies today's rules to URLs that are queued or left out, and to those that could be of another kind. */
export async function reapplyRules(
  transaction: CrawlTransaction,
  range: Range,
  onlyOutOfScope: boolean,
): Promise<void> {
  const { settings } = transaction.crawl;
  const urls = await transaction.sql.query<Unfetched>(UNFETCHED, [...range, onlyOutOfScope]);
  const inScope = await scopeFor(
    transaction.sql,
    transaction.crawl,
    urls.map(({ url }) => url),
  );
  const judge = admissionRules(settings);
  const replacements: Discovery[] = [];
  const admissionOf = (unfetched: Unfetched): Admission => {
    const { url, referrerId, hops, hint, viaTrap } = unfetched;
    const depths = depthsOfUrl(unfetched);
    const stripped =
      settings.stripParam.length > 0
        ? resolveUrl(url, undefined, { stripParam: settings.stripParam, keepsRoute: true })
        : url;
    if (stripped === url || typeof stripped !== 'string') return judge({ ...unfetched, depths }, inScope(url));
    const path = { urls: [stripped], hints: new Map([[stripped, hint]]), referrerId, hops, viaTrap, cash: 0 };
    for (const kind of URL_KINDS) {
      const depth = depths[kind];
      if (depth !== undefined) replacements.push({ ...path, kind, depth, nesting: unfetched.nesting ?? 0 });
    }
    return { kind: unfetched.kind, leftOut: 'strip_param' };
  };
  const judged = urls.map((url) => ({ url, ...admissionOf(url) }));
  const changed = judged.filter(({ url, leftOut }) => leftOut !== url.leftOut);

  const withdrawn = await withdraw(
    transaction,
    changed.filter(({ url }) => url.leftOut === null).map(({ url }) => url),
  );
  const changes = new UrlChanges(transaction.crawl);
  for (const { url, kind, leftOut } of changed) {
    // A URL that was no longer in the frontier has been fetched, and keeps its row.
    if (url.leftOut !== null || withdrawn.has(url.id))
      changes.update(url, { ...url, kind, leftOut, depths: depthsOfUrl(url) });
  }
  await changes.write(transaction.sql);
  await transaction.sql.batch({ promotions: (await admit(transaction, replacements)).promotions });

  const ofOtherKind = judged.filter(({ url, kind }) => kind !== url.kind).map(({ url }) => url);
  const ofSeveralKinds = await transaction.sql.query<{ id: number }>(OF_SEVERAL_KINDS, range);
  await changeKinds(
    transaction,
    [...ofOtherKind, ...ofSeveralKinds].map(({ id }) => id),
  );
}

async function withdraw(transaction: CrawlTransaction, urls: Unfetched[]): Promise<Set<number>> {
  const { sql, crawl } = transaction;
  if (urls.length === 0) return new Set();
  await lockQueues(
    transaction,
    urls.map(({ host }) => host),
  );
  const removed = await sql.query<{ id: number; host: string; isFree: boolean }>(
    'DELETE FROM frontier WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) RETURNING url_id AS id, host, is_free AS "isFree"',
    [crawl.id, urls.map(({ id }) => id)],
  );
  for (const { host, isFree } of removed) {
    const queue = transaction.queueOf(host);
    queue.size -= 1;
    queue.freeUrls -= Number(isFree);
  }
  transaction.count('total', 'pending', -removed.length);
  return new Set(removed.map(({ id }) => id));
}
