import { addBulkTask, finishBulkTasks } from '../bulk-tasks/bulk-tasks.ts';
import type { Crawl } from '../crawls.ts';
import type { Database, Sql } from '../database/database.ts';
import { resetCircuitBreakers } from './circuit-breakers.ts';
import { control, refuseIfCancelled } from './lifecycle.ts';

/** Queues failed URLs again, and says how many. */
export async function retryUrls(
  database: Database,
  crawl: Crawl,
  only: { host?: string; code?: string },
): Promise<number> {
  const statement = `SELECT coalesce(sum(count), 0) AS count FROM counters
    WHERE crawl_id = $1 AND facet = 'total' AND value = 'retried'`;
  const retried = async (sql: Sql): Promise<number> =>
    (await sql.query<{ count: number }>(statement, [crawl.id]))[0]?.count ?? 0;
  // A scheduler may do some of the bulk task, so the answer comes from a counter.
  const before = await control(database, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    await resetCircuitBreakers(transaction.sql, crawl.id, only.host ?? null);
    await addBulkTask(transaction, 'retry', {
      host: only.host,
      codes: only.code === undefined ? undefined : [only.code],
    });
    return retried(transaction.sql);
  });
  await finishBulkTasks(database, crawl.id);
  return (await retried(database)) - before;
}
