// Runs one crawl's work in this process, for the command line and the library alike.
import {
  awaitDeliveries,
  isOver,
  isReparsed,
  reloadCrawl,
  waitFor,
  type Context,
  type Crawl,
  type Waiting,
} from '@crawlfleet/client';
import { ROLES, type Role } from '@crawlfleet/model';
import { Wakeup } from '@crawlfleet/runtime';
import { dropExpiredBytes, type SchedulerOptions } from '@crawlfleet/scheduler';
import { browserOfCrawl, type BrowserOption } from './browser.ts';
import { loadedPluginsOf, requirePlugin } from './plugins.ts';
import { whileRunning, type RoleOptions } from './roles.ts';

export interface RunOptions
  extends Pick<Waiting, 'onPoll' | 'onOutage'>, Pick<SchedulerOptions, 'mayOffer'>, BrowserOption {
  /** Stops the work, and keeps it. */
  signal: AbortSignal;
}

/** For operations whose crawl will then run in this process, unless it is detached. */
export function runningHere(context: Context, options: BrowserOption & { detach?: boolean }): Context {
  if (options.detach) return context;
  return {
    ...context,
    async checkRunner(crawl) {
      await requirePlugin(context, crawl);
      await browserOfCrawl(context, crawl.settings, options);
    },
  };
}

/** Runs roles, with the crawl's plug-in, until a condition holds, and then a while for the webhook of a crawl that is over. */
async function runUntil(
  roles: readonly Role[],
  context: Context,
  crawl: Crawl,
  options: RoleOptions,
  condition: (crawl: Crawl) => boolean | Promise<boolean>,
  waiting: Waiting & { signal: AbortSignal },
): Promise<Crawl> {
  let latest = await reloadCrawl(context, crawl);
  const plugins = loadedPluginsOf(latest);
  const hasWebhook = latest.settings.webhook !== null;
  async function isMet(now: Crawl): Promise<boolean> {
    latest = now;
    if (await condition(now)) return true;
    // Asked at each poll, since the plug-in may be changed from elsewhere.
    await requirePlugin(context, now, plugins);
    return false;
  }
  await whileRunning(roles, context, { ...options, plugins, hasWebhook }, waiting.signal, async (signal) => {
    await waitFor(context, crawl, isMet, { ...waiting, signal });
    if (isOver(latest)) await awaitDeliveries(context, latest, { signal, onOutage: waiting.onOutage });
  });
  return latest;
}

/** Runs the three roles until the crawl is over, and gives the crawl as it is then. */
export async function runCrawl(
  context: Context,
  crawl: Crawl,
  { mayOffer, browser: given, ...waiting }: RunOptions,
): Promise<Crawl> {
  const wakeup = new Wakeup();
  let now = await reloadCrawl(context, crawl);
  let renders: boolean;
  // `set --render` may come from elsewhere. The roles then start again, with a browser.
  const needsBrowserNow = ({ settings }: Crawl): boolean => !renders && settings.render !== 'never';
  do {
    const { settings } = now;
    renders = settings.render !== 'never';
    const browser = await browserOfCrawl(context, settings, { browser: given });
    const options = {
      crawlId: crawl.id,
      concurrency: settings.concurrency ?? undefined,
      onEnd: wakeup.notify,
      mayOffer,
      browser,
    };
    const last = await runUntil(ROLES, context, crawl, options, (each) => isOver(each) || needsBrowserNow(each), {
      ...waiting,
      wakeup,
    });
    // During the wait for its webhook, a fleet may have begun the next round.
    now = isOver(last) ? last : await reloadCrawl(context, crawl);
  } while (!isOver(now) && needsBrowserNow(now) && !waiting.signal.aborted);
  if (now.settings.keepBytes !== null) await dropExpiredBytes(context, crawl.id);
  return now;
}

/** Runs a parser until the stored bytes are read. No request is made. */
export async function runReparse(
  context: Context,
  crawl: Crawl,
  waiting: Omit<RunOptions, 'mayOffer' | 'browser'>,
): Promise<void> {
  const options = { crawlId: crawl.id, mayOffer: async () => false };
  await runUntil(['scheduler', 'parser'], context, crawl, options, () => isReparsed(context, crawl), waiting);
}

/** Runs a scheduler that fetches nothing, for a while, until the crawl's webhook has all its events. */
export async function runDeliveries(context: Context, crawl: Crawl, stop: AbortSignal): Promise<void> {
  if (crawl.settings.webhook === null) return;
  const options = { crawlId: crawl.id, hasWebhook: true, mayOffer: async () => false };
  await whileRunning(['scheduler'], context, options, stop, (signal) => awaitDeliveries(context, crawl, { signal }));
}
