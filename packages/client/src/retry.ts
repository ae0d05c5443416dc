import type { Crawl, Sql } from '@crawlfleet/database';
import {
  addBulkTask,
  expireRobots,
  finishBulkTasks,
  firstFailedUrls,
  forgetLoginAttempts,
  reopenHost,
  resetCircuitBreakers,
} from '@crawlfleet/frontier';
import { counted, parseHost, type Settings } from '@crawlfleet/model';
import { readCounters, retryOutcomes, type RetryOutcome } from '@crawlfleet/queries';
import { DELIBERATE_BLOCKS } from '@crawlfleet/rules';
import { changeCrawl, refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';
import { heldBackWarnings } from './held-back.ts';
import { changeSettings, checkRunnable } from './settings.ts';
import { waitFor } from './wait.ts';

const WATCH_MS = 2000;
const MAX_WATCHED = 1000;

export interface RetryFilter {
  /** Only on this host. */
  host?: string;
  /** Only with this error code, such as `http_503`. */
  code?: string;
}

export interface RetryResult {
  retried: number;
  /** A sentence for each setting that keeps some of them from being fetched. */
  warnings: string[];
}

function parseFilter({ host, code }: RetryFilter): { host?: string; codes?: string[] } {
  return {
    host: host === undefined ? undefined : parseHost(host),
    codes: code === undefined ? undefined : [code.trim().toLowerCase()],
  };
}

/** Queues failed URLs again, and says how many. */
export async function retryUrls(context: Context, crawl: Crawl, only: RetryFilter = {}): Promise<number> {
  const { host, codes } = parseFilter(only);
  // A scheduler may do some of the bulk task, so the answer comes from a counter.
  const retried = async (sql: Sql): Promise<number> => (await readCounters(sql, crawl.id)).total['retried'] ?? 0;
  const before = await changeCrawl(context, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    await resetCircuitBreakers(transaction.sql, crawl.id, host ?? null);
    if (transaction.crawl.settings.login) await forgetLoginAttempts(transaction.sql, crawl.id, host ?? null);
    await expireRobots(transaction.sql, crawl.id, host ?? null);
    // The host asked to be left alone, so only a retry that names it overrules that.
    if (host !== undefined) await reopenHost(transaction.sql, host);
    await addBulkTask(transaction, 'retry', { host, codes });
    return retried(transaction.sql);
  });
  await finishBulkTasks(context.database, crawl.id);
  return (await retried(context.database)) - before;
}

export async function retryCrawl(
  context: Context,
  crawl: Crawl,
  { plugin, ...only }: RetryFilter & Partial<Pick<Settings, 'plugin'>> = {},
): Promise<RetryResult> {
  const settings = plugin === undefined ? {} : { plugin };
  await checkRunnable(context, crawl, settings);
  await changeSettings(context, crawl, settings);
  const notRetried = async (): Promise<number> =>
    (await readCounters(context.database, crawl.id)).total['notRetried'] ?? 0;
  const before = await notRetried();
  const retried = await retryUrls(context, crawl, only);
  const leftOut = (await notRetried()) - before;
  const warnings = await heldBackWarnings(context, crawl, 'retries');
  if (leftOut > 0)
    warnings.push(
      `${counted(leftOut, 'failed URL')} will not be fetched, because of a rule such as --exclude; \`set\` changes that.`,
    );
  return { retried, warnings };
}

/** The codes of the blocks that this retry passes over, because they were meant. */
async function blocksLeftAlone({ database }: Context, crawl: Crawl, only: RetryFilter): Promise<string[]> {
  const { host, codes } = parseFilter(only);
  if (codes) return [];
  const { code: counts } = await readCounters(database, crawl.id);
  const left: string[] = [];
  for (const code of DELIBERATE_BLOCKS.filter((each) => counts[each])) {
    if (!host || (await firstFailedUrls(database, crawl.id, { host, codes: [code] }, 1)).length > 0) left.push(code);
  }
  return left;
}

/** Also watches the first of them for a moment, since a block that still holds takes a URL back at once. */
export async function retryAndWatch(
  context: Context,
  crawl: Crawl,
  only: RetryFilter,
): Promise<RetryResult & { outcomes: RetryOutcome[]; leftAlone: string[] }> {
  const watched = await firstFailedUrls(context.database, crawl.id, parseFilter(only), MAX_WATCHED);
  const result = await retryCrawl(context, crawl, only);
  let outcomes: RetryOutcome[] = [];
  async function isSettled({ state }: Crawl): Promise<boolean> {
    outcomes = await retryOutcomes(context.database, crawl.id, watched);
    return state !== 'running' || outcomes.reduce((sum, { urls }) => sum + urls, 0) === watched.length;
  }
  await waitFor(context, crawl, isSettled, { signal: AbortSignal.timeout(context.retryWatchMs ?? WATCH_MS) });
  return { ...result, outcomes, leftAlone: await blocksLeftAlone(context, crawl, only) };
}
