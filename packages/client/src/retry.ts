import { parseHost } from '@crawlfleet/model';
import {
  addBulkTask,
  expireRobots,
  finishBulkTasks,
  readCounters,
  reopenHost,
  resetCircuitBreakers,
  type Crawl,
  type Sql,
} from '@crawlfleet/store';
import { changeCrawl, refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';

export interface RetryFilter {
  /** Only on this host. */
  host?: string;
  /** Only with this error code, such as `http_503`. */
  code?: string;
}

/** Queues failed URLs again, and says how many. */
export async function retryUrls(context: Context, crawl: Crawl, only: RetryFilter = {}): Promise<number> {
  const host = only.host === undefined ? undefined : parseHost(only.host);
  const codes = only.code === undefined ? undefined : [only.code.trim().toLowerCase()];
  // A scheduler may do some of the bulk task, so the answer comes from a counter.
  const retried = async (sql: Sql): Promise<number> => (await readCounters(sql, crawl.id)).total['retried'] ?? 0;
  const before = await changeCrawl(context, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    await resetCircuitBreakers(transaction.sql, crawl.id, host ?? null);
    await expireRobots(transaction.sql, crawl.id, host ?? null);
    // The host asked to be left alone, so only a retry that names it overrules that.
    if (host !== undefined) await reopenHost(transaction.sql, host);
    await addBulkTask(transaction, 'retry', { host, codes });
    return retried(transaction.sql);
  });
  await finishBulkTasks(context.database, crawl.id);
  return (await retried(context.database)) - before;
}
