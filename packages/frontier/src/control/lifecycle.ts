import { findCrawl, withDefaults, type Crawl, type Sql } from '@crawlfleet/database';
import { toJson, type CrawlState, type Settings } from '@crawlfleet/model';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { withdrawDelay } from '../leases/pace.ts';

/** Undefined if the name is taken. */
export async function createCrawl(sql: Sql, name: string, settings: Partial<Settings>): Promise<Crawl | undefined> {
  const created = await sql.query(
    `INSERT INTO crawls (name, state, settings) VALUES ($1, 'running', $2) ON CONFLICT DO NOTHING RETURNING id`,
    [name, toJson(withDefaults(settings))],
  );
  return created.length > 0 ? findCrawl(sql, name) : undefined;
}

/** Also withdraws the offers that no fetcher has claimed yet. */
export async function setCrawlState({ sql, crawl }: CrawlTransaction, state: CrawlState): Promise<void> {
  await sql.query(
    `WITH withdrawn AS (DELETE FROM leases WHERE crawl_id = $1 AND worker IS NULL)
     UPDATE crawls SET state = $2, reason = NULL, ended_at = CASE WHEN $2 = 'cancelled' THEN now() END WHERE id = $1`,
    [crawl.id, state],
  );
  if (state === 'cancelled') await withdrawDelay(sql, crawl);
}
