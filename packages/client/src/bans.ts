import type { Crawl } from '@crawlfleet/database';
import {
  addBulkTask,
  crawlsAtHost,
  deleteBan,
  finishBulkTasks,
  firstFailedUrls,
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

interface Requeued {
  /** URLs that it had blocked, and that were queued again. */
  queued: number;
  /** A sentence for each cancelled crawl, in which they stay blocked. */
  warnings: string[];
}

/** `isNamed` if the user chose the crawl. Any other that is cancelled is mentioned only if it has such URLs. */
async function requeueBlocked(
  { database, queues }: Context,
  crawlIds: number[],
  filter: { host: string; codes: string[]; trap?: string },
  isNamed: boolean,
): Promise<Requeued> {
  const result: Requeued = { queued: 0, warnings: [] };
  for (const crawlId of crawlIds) {
    // A scheduler may do some of the bulk task, so the answer comes from a counter.
    const retried = async (): Promise<number> => (await readCounters(database, crawlId)).total['retried'] ?? 0;
    const before = await retried();
    await withCrawlTransaction(database, crawlId, async (transaction) => {
      const { state, name } = transaction.crawl;
      if (state !== 'cancelled') await addBulkTask(transaction, 'retry', filter);
      else if (isNamed || (await firstFailedUrls(transaction.sql, crawlId, filter, 1)).length > 0)
        result.warnings.push(`Nothing went back in the queue of ${name}, which was cancelled; a recrawl asks again.`);
    });
    await finishBulkTasks(database, crawlId);
    queues.wake();
    result.queued += (await retried()) - before;
  }
  return result;
}

export interface Unbanned extends Lifted {
  /** A sentence for each cancelled crawl, in which nothing was queued. */
  warnings: string[];
}

/** Lifts the host's bans and traps, and queues again what they blocked. */
export async function unbanHost(context: Context, typed: string, crawl: Crawl | null): Promise<Unbanned> {
  const host = parseHost(typed);
  const lifted = await liftBansAndTraps(context.database, host, crawl?.id ?? null);
  const crawlIds = lifted.stillBanned ? [] : await crawlsAtHost(context.database, host, crawl?.id ?? null);
  const { warnings } = await requeueBlocked(context, crawlIds, { host, codes: ['banned', 'trap'] }, crawl !== null);
  return { ...lifted, warnings };
}

export interface LiftResult extends Requeued {
  /** False if there was nothing to lift. */
  lifted: boolean;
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
  const freed: number[] = [];
  for (const id of await crawlsAtHost(context.database, host, crawl?.id ?? null))
    if (!(await isBanned(context, host, id))) freed.push(id);
  const requeued = await requeueBlocked(context, freed, { host, codes: ['banned'] }, crawl !== null);
  return { lifted, ...requeued, stillBanned: await isBanned(context, host, crawl?.id) };
}

/** Lifts one trap and nothing else. */
export async function liftTrap(context: Context, crawl: Crawl, typed: string, pattern: string): Promise<LiftResult> {
  const host = parseHost(typed);
  const lifted = await markTrapLifted(context.database, host, crawl.id, pattern);
  const filter = { host, codes: ['trap'], trap: pattern };
  const requeued = await requeueBlocked(context, lifted ? [crawl.id] : [], filter, true);
  return { lifted, ...requeued, stillBanned: await isBanned(context, host, crawl.id) };
}
