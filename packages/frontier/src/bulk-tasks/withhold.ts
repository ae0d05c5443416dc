// A URL that has a row was admitted by the rules of its day. Today's rules decide whether it is asked for again.
import { admissionRules, depthsOfUrl, hasNews, type Page } from '@crawlfleet/rules';
import { scopeFor } from '../admit/scope.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from '../admit/url-changes.ts';
import { lockQueues, type CrawlTransaction } from '../crawl-transaction.ts';
import { erasePages } from '../recheck/requeue.ts';

interface Visited extends StoredUrl, Pick<Page, 'state' | 'change'> {
  url: string;
  referrerId: number | null;
}

const VISITED = `
  SELECT ${STORED_URL}, u.url, u.referrer_id AS "referrerId",
    (SELECT state FROM pages WHERE crawl_id = $1 AND url_id = u.id) AS state,
    (SELECT change FROM pages WHERE crawl_id = $1 AND url_id = u.id) AS change
  FROM urls u WHERE crawl_id = $1 AND id = ANY($2::bigint[])`;

// `items` is text, since it may hold what Postgres's JSON cannot.
const ANSWERED = `
  SELECT (regexp_matches(items, '"urlId":(\\d+)', 'g'))[1]::bigint AS id FROM backlog WHERE crawl_id = $1
  UNION ALL SELECT url_id FROM renders WHERE crawl_id = $1`;

/**
 * Keeps from the frontier those of these URLs that the rules now leave out, and gives their ids. Their rows stay, but
 * one that failed or was blocked counts as left out from now on, so that it is queued when the rule is lifted.
 * A page that a recrawl found gone stays, to say so.
 */
export async function withhold(transaction: CrawlTransaction, urlIds: number[]): Promise<Set<number>> {
  const { sql, crawl } = transaction;
  if (urlIds.length === 0) return new Set();
  const urls = await sql.query<Visited>(VISITED, [crawl.id, urlIds]);
  const inScope = await scopeFor(
    sql,
    crawl,
    urls.map(({ url }) => url),
  );
  const judge = admissionRules(crawl.settings);
  const refused = urls.flatMap((url) => {
    const depths = depthsOfUrl(url);
    const { leftOut } = judge({ ...url, depths }, inScope(url.url));
    return leftOut ? [{ url, change: { ...url, depths, leftOut } }] : [];
  });
  await withdraw(
    transaction,
    refused.map(({ url }) => url),
  );

  const failed = refused.filter(({ url }) => (url.state === 'failed' || url.state === 'blocked') && !hasNews(url));
  if (failed.length > 0) {
    // A URL whose new answer waits to be read will have a row again.
    const answered = new Set((await sql.query<{ id: number }>(ANSWERED, [crawl.id])).map(({ id }) => id));
    const erased = failed.filter(({ url }) => !answered.has(url.id));
    await erasePages(
      transaction,
      erased.map(({ url }) => url.id),
    );
    const changes = new UrlChanges(crawl);
    for (const { url, change } of erased) changes.update(url, change);
    await changes.write(sql);
  }
  return new Set(refused.map(({ url }) => url.id));
}

/** Takes URLs out of the frontier, and gives the ids of those that were in it. */
export async function withdraw(transaction: CrawlTransaction, urls: StoredUrl[]): Promise<Set<number>> {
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
