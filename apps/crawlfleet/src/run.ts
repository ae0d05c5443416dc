// Runs one crawl's work in this process, for the command line and the library alike.
import { isOver, isReparsed, reloadCrawl, waitFor, type Context, type Crawl, type Waiting } from '@crawlfleet/client';
import { ROLES } from '@crawlfleet/model';
import { Wakeup } from '@crawlfleet/runtime';
import { dropExpiredBytes, type SchedulerOptions } from '@crawlfleet/scheduler';
import { whileRunning } from './roles.ts';

export interface RunOptions extends Pick<Waiting, 'onPoll' | 'onOutage'>, Pick<SchedulerOptions, 'mayOffer'> {
  /** Stops the work, and keeps it. */
  signal: AbortSignal;
}

/** Runs the three roles until the crawl is over, and gives the crawl as it is then. */
export async function runCrawl(context: Context, crawl: Crawl, { mayOffer, ...waiting }: RunOptions): Promise<Crawl> {
  const wakeup = new Wakeup();
  const { concurrency, keepBytes } = (await reloadCrawl(context, crawl)).settings;
  const options = { crawlId: crawl.id, concurrency: concurrency ?? undefined, onEnd: wakeup.notify, mayOffer };
  await whileRunning(ROLES, context, options, waiting.signal, (signal) =>
    waitFor(context, crawl, isOver, { ...waiting, signal, wakeup }),
  );
  if (keepBytes !== null) await dropExpiredBytes(context, crawl.id);
  return reloadCrawl(context, crawl);
}

/** Runs a parser until the stored bytes are read. No request is made. */
export function runReparse(context: Context, crawl: Crawl, waiting: Omit<RunOptions, 'mayOffer'>): Promise<void> {
  const options = { crawlId: crawl.id, mayOffer: async () => false };
  return whileRunning(['scheduler', 'parser'], context, options, waiting.signal, (signal) =>
    waitFor(context, crawl, () => isReparsed(context, crawl), { ...waiting, signal }),
  );
}
