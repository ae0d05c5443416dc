import type { Database } from '@crawlfleet/database';
import { addBulkTask } from '../bulk-tasks/bulk-tasks.ts';
import { withCrawlTransaction, type CrawlTransaction } from '../crawl-transaction.ts';
import { expireRobots, resetCircuitBreakers } from './circuit-breakers.ts';

/** Starts a recrawl's round. A bulk task then queues the known pages. */
export async function beginRound(transaction: CrawlTransaction): Promise<void> {
  await transaction.sql.query(
    `WITH reset AS (DELETE FROM clocks WHERE crawl_id = $1),
       untimed AS (UPDATE queues SET responses = 0, timeouts = 0, waited_ms = 0 WHERE crawl_id = $1 AND waited_ms > 0)
     UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL, round = round + 1 WHERE id = $1`,
    [transaction.crawl.id],
  );
  await resetCircuitBreakers(transaction.sql, transaction.crawl.id, null);
  await expireRobots(transaction.sql, transaction.crawl.id, null);
  await addBulkTask(transaction, 'recrawl', { keepsNews: transaction.crawl.state === 'cancelled' });
}

/** Starts a round for each finished crawl whose `--every` has passed. */
export async function startDueRecrawls(database: Database): Promise<number> {
  const due = await database.query<{ id: number; round: number }>(
    `SELECT id, round FROM crawls
     WHERE state = 'finished' AND ended_at + (settings ->> 'every')::float8 * interval '1 ms' <= now()`,
  );
  for (const { id, round } of due) {
    await withCrawlTransaction(database, id, async (transaction) => {
      if (transaction.crawl.state === 'finished' && transaction.crawl.round === round) await beginRound(transaction);
    });
  }
  return due.length;
}
