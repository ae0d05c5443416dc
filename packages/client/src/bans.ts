import type { Crawl } from '@crawlfleet/database';
import {
  addBulkTask,
  crawlsAtHost,
  deleteBan,
  finishBulkTasks,
  insertBan,
  liftBansAndTraps,
  markTrapLifted,
  withCrawlTransaction,
  type Lifted,
} from '@crawlfleet/frontier';
import { parseHost } from '@crawlfleet/model';
import { listBans, readCounters } from '@crawlfleet/queries';
import type { Context } from './context.ts';

/** With a null crawl, for all. The host's URLs end as `blocked` when their turn comes. Returns the host's name. */
export async function banHost({ database }: Context, typed: string, crawl: Crawl | null): Promise<string> {
  const host = parseHost(typed);
  await insertBan(database, host, crawl?.id ?? null);
  return host;
}

/** Says how many. A scheduler may do some of the bulk task, so the answer comes from a counter. */
async function requeueBlocked(
  { database, queues }: Context,
  crawlId: number,
  filter: { host: string; codes: string[]; trap?: string },
): Promise<number> {
  const retried = async (): Promise<number> => (await readCounters(database, crawlId)).total['retried'] ?? 0;
  const before = await retried();
  await withCrawlTransaction(database, crawlId, async (transaction) => {
    if (transaction.crawl.state !== 'cancelled') await addBulkTask(transaction, 'retry', filter);
  });
  await finishBulkTasks(database, crawlId);
  queues.wake();
  return (await retried()) - before;
}

/** Lifts the host's bans and traps, and queues again what they blocked. */
export async function unbanHost(context: Context, typed: string, crawl: Crawl | null): Promise<Lifted> {
  const host = parseHost(typed);
  const lifted = await liftBansAndTraps(context.database, host, crawl?.id ?? null);
  if (lifted.stillBanned) return lifted;
  for (const id of await crawlsAtHost(context.database, host, crawl?.id ?? null))
    await requeueBlocked(context, id, { host, codes: ['banned', 'trap'] });
  return lifted;
}

export interface LiftResult {
  /** False if there was nothing to lift. */
  lifted: boolean;
  /** URLs that it had blocked, and that were queued again. */
  queued: number;
  stillBanned: boolean;
}

async function isBanned({ database }: Context, host: string, crawlId: number | undefined): Promise<boolean> {
  const { results } = await listBans(database, { host, crawlId }, { after: { crawlId: -1, host }, limit: 1 });
  return results.length > 0;
}

/** Lifts one ban and nothing else: a crawl's own, or with a null crawl that for all. */
export async function liftBan(context: Context, typed: string, crawl: Crawl | null): Promise<LiftResult> {
  const host = parseHost(typed);
  const lifted = await deleteBan(context.database, host, crawl?.id ?? null);
  let queued = 0;
  for (const id of await crawlsAtHost(context.database, host, crawl?.id ?? null))
    if (!(await isBanned(context, host, id))) queued += await requeueBlocked(context, id, { host, codes: ['banned'] });
  return { lifted, queued, stillBanned: await isBanned(context, host, crawl?.id) };
}

/** Lifts one trap and nothing else. */
export async function liftTrap(context: Context, crawl: Crawl, typed: string, pattern: string): Promise<LiftResult> {
  const host = parseHost(typed);
  const lifted = await markTrapLifted(context.database, host, crawl.id, pattern);
  const queued = lifted ? await requeueBlocked(context, crawl.id, { host, codes: ['trap'], trap: pattern }) : 0;
  return { lifted, queued, stillBanned: await isBanned(context, host, crawl.id) };
}
