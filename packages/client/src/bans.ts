import { parseHost } from '@crawlfleet/model';
import {
  addBulkTask,
  crawlsAtHost,
  finishBulkTasks,
  insertBan,
  liftBansAndTraps,
  withCrawlTransaction,
  type Crawl,
  type Lifted,
} from '@crawlfleet/store';
import type { Context } from './context.ts';

/** With a null crawl, for all. The host's URLs end as `blocked` when their turn comes. Returns the host's name. */
export async function banHost({ database }: Context, typed: string, crawl: Crawl | null): Promise<string> {
  const host = parseHost(typed);
  await insertBan(database, host, crawl?.id ?? null);
  return host;
}

/** Lifts the host's bans and traps, and queues again what they blocked. */
export async function unbanHost({ database, queues }: Context, typed: string, crawl: Crawl | null): Promise<Lifted> {
  const host = parseHost(typed);
  const lifted = await liftBansAndTraps(database, host, crawl?.id ?? null);
  if (lifted.stillBanned) return lifted;
  for (const id of await crawlsAtHost(database, host, crawl?.id ?? null)) {
    await withCrawlTransaction(database, id, async (transaction) => {
      if (transaction.crawl.state === 'cancelled') return;
      await addBulkTask(transaction, 'retry', { host, codes: ['banned', 'trap'] });
    });
    await finishBulkTasks(database, id);
  }
  queues.wake();
  return lifted;
}
