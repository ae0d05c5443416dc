import { admissionRules, type LeftOut } from '@crawlfleet/model';
import { resolveUrl } from '@crawlfleet/url';
import { admit, type Discovery } from '../transaction/admit.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';
import { scopeFor } from '../transaction/scope.ts';
import { UrlChanges, type StoredUrl } from '../transaction/url-changes.ts';
import type { Range } from './ranges.ts';

interface Unfetched extends StoredUrl {
  url: string;
  referrerId: number | null;
  hops: number;
}

const UNFETCHED = `
  SELECT id, url, host, kind, depth, hops, hint, referrer_id AS "referrerId", left_out AS "leftOut",
    via_trap AS "viaTrap"
  FROM urls u
  WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND (left_out = 'out_of_scope' OR NOT $4)
    AND (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = u.id) IS NULL`;

/** Applies today's rules to URLs that are queued or left out. */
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
  const verdictOn = (candidate: Unfetched): LeftOut | null => {
    const { url, kind, depth, referrerId, hops, hint, viaTrap } = candidate;
    const stripped =
      settings.stripParam.length > 0
        ? resolveUrl(url, undefined, { stripParam: settings.stripParam, keepsRoute: true })
        : url;
    if (stripped === url || typeof stripped !== 'string') return judge(candidate, inScope(url));
    replacements.push({
      urls: [stripped],
      hints: new Map([[stripped, hint]]),
      kind,
      depth,
      referrerId,
      hops,
      viaTrap,
      cash: 0,
    });
    return 'strip_param';
  };
  const changed = urls
    .map((url) => ({ url, leftOut: verdictOn(url) }))
    .filter(({ url, leftOut }) => leftOut !== url.leftOut);

  const withdrawn = await withdraw(
    transaction,
    changed.filter(({ url }) => url.leftOut === null).map(({ url }) => url),
  );
  const changes = new UrlChanges(transaction.crawl);
  for (const { url, leftOut } of changed) {
    // A URL that was no longer in the frontier has been fetched, and keeps its row.
    if (url.leftOut !== null || withdrawn.has(url.id))
      changes.update(url, { depth: url.depth, hint: url.hint, leftOut, referrerId: null, viaTrap: url.viaTrap });
  }
  await changes.write(transaction.sql);
  await transaction.sql.batch((await admit(transaction, replacements)).promotions);
}

async function withdraw(transaction: CrawlTransaction, urls: Unfetched[]): Promise<Set<number>> {
  const { sql, crawl } = transaction;
  if (urls.length === 0) return new Set();
  const hosts = [...new Set(urls.map(({ host }) => host))];
  await sql.query('SELECT FROM queues WHERE host = ANY($2::text[]) AND crawl_id = $1 ORDER BY host FOR UPDATE', [
    crawl.id,
    hosts,
  ]);
  const removed = await sql.query<{ id: number; host: string }>(
    'DELETE FROM frontier WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) RETURNING url_id AS id, host',
    [crawl.id, urls.map(({ id }) => id)],
  );
  for (const { host } of removed) transaction.queueOf(host).size -= 1;
  transaction.count('total', 'pending', -removed.length);
  return new Set(removed.map(({ id }) => id));
}
