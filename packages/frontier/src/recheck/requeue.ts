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

/** Deletes the pages of these URLs, none of which may be `done`, and queues them again. */
export async function requeue(
  transaction: CrawlTransaction,
  urlIds: number[],
  attempts: 'kept' | 'forgotten',
): Promise<void> {
  if (urlIds.length === 0) return;
  type Removed = { page: Page; url: { host: string; kind: UrlKind; depth: number }; inFrontier: boolean };
  for (const { page, url, inFrontier } of await transaction.sql.query<Removed>(REMOVE, [
    transaction.crawl.id,
    urlIds,
  ])) {
    countPage(transaction, page, -1);
    countPage(transaction, null, 1);
    if (!inFrontier)
      transaction.enqueue({ urlId: page.urlId, ...url, attempts: attempts === 'kept' ? page.attempts : 0 });
  }
}
