import type { Sql } from '@crawlfleet/database';
import { FOR_PARSERS } from '@crawlfleet/queries';
import { addBulkTask } from '../bulk-tasks/bulk-tasks.ts';
import type { ReparseOptions } from '../bulk-tasks/ranges.ts';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { foldAllDeltas } from '../deltas.ts';

/** Replaces a reparse that is under way, and its counts. The new version of the settings turns back its last commits. */
export async function beginReparse(transaction: CrawlTransaction, options: ReparseOptions = {}): Promise<void> {
  await foldAllDeltas(transaction.sql, transaction.crawl.id);
  await transaction.sql.query(
    `WITH restarted AS (DELETE FROM bulk_tasks WHERE crawl_id = $1 AND kind = 'reparse'),
       numbered AS (UPDATE crawls SET reparses = reparses + 1, settings_version = settings_version + 1 WHERE id = $1)
     DELETE FROM counters WHERE crawl_id = $1 AND facet = 'reparse'`,
    [transaction.crawl.id],
  );
  await addBulkTask(transaction, 'reparse', { ...options, run: transaction.crawl.reparses + 1 });
}

/** Whether parsers still have work for the crawl, or links that they found have yet to change its depths. */
export async function isParsing(sql: Sql, crawlId: number): Promise<boolean> {
  const work = await sql.query(
    `SELECT FROM bulk_tasks WHERE crawl_id = $1 AND kind IN ${FOR_PARSERS} UNION ALL SELECT FROM backlog WHERE crawl_id = $1
     UNION ALL SELECT FROM rechecks WHERE crawl_id = $1 LIMIT 1`,
    [crawlId],
  );
  return work.length > 0;
}
