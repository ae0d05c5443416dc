import type { UrlKind } from '@crawlfleet/model';
import type { Page } from '@crawlfleet/rules';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { countPage, pageJson } from '../pages.ts';

// In a recrawl, a URL may be in the frontier while it still has its page.
const REMOVE = `
  DELETE FROM pages p WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])
  RETURNING ${pageJson()} AS page,
    (SELECT json_build_object('host', host, 'kind', kind, 'depth', depth) FROM urls WHERE crawl_id = $1 AND id = p.url_id) AS url,
    (SELECT count(*) > 0 FROM frontier f WHERE crawl_id = $1 AND f.url_id = p.url_id) AS "inFrontier"`;

type Removed = { page: Page; url: { host: string; kind: UrlKind; depth: number }; inFrontier: boolean };

/** Deletes the pages of these URLs, none of which may be `done`. They then count as queued. */
export async function erasePages(transaction: CrawlTransaction, urlIds: number[]): Promise<Removed[]> {
  if (urlIds.length === 0) return [];
  const removed = await transaction.sql.query<Removed>(REMOVE, [transaction.crawl.id, urlIds]);
  for (const { page, url } of removed) {
    countPage(transaction, url.host, page, -1);
    countPage(transaction, url.host, null, 1);
  }
  return removed;
}

/** Erases the pages of these URLs, and queues them again. */
export async function requeue(
  transaction: CrawlTransaction,
  urlIds: number[],
  attempts: 'kept' | 'forgotten',
): Promise<void> {
  for (const { page, url, inFrontier } of await erasePages(transaction, urlIds)) {
    if (!inFrontier)
      transaction.enqueue({ urlId: page.urlId, ...url, attempts: attempts === 'kept' ? page.attempts : 0 });
  }
}

const REPLACING = `
  SELECT u.id AS "urlId", u.host, u.kind, u.depth, p.attempts,
    EXISTS (SELECT FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS "inFrontier"
  FROM pages p CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u
  WHERE p.crawl_id = $1 AND p.url_id = ANY($2::bigint[]) AND p.replaced IS NOT NULL`;

/** Queues redirects again. One that replaced a page keeps its row, so that the page is known when it returns. */
export async function askAgain(transaction: CrawlTransaction, urlIds: number[]): Promise<void> {
  if (urlIds.length === 0) return;
  type Replacing = Removed['url'] & { urlId: number; attempts: number; inFrontier: boolean };
  const replacing = await transaction.sql.query<Replacing>(REPLACING, [transaction.crawl.id, urlIds]);
  for (const { inFrontier, ...entry } of replacing) if (!inFrontier) transaction.enqueue(entry);
  const kept = new Set(replacing.map(({ urlId }) => urlId));
  await requeue(
    transaction,
    urlIds.filter((id) => !kept.has(id)),
    'kept',
  );
}
