import { isTrouble, type Settings, type StopReason, type TroubleReason } from '@crawlfleet/model';

/** A running crawl, as the scheduler needs to see it. All of it comes from one snapshot. */
export interface Progress {
  id: number;
  settings: Settings;
  round: number;
  hasUrls: boolean;
  done: number;
  /** The page budget that is reserved: the allowances of leases, and new pages that wait for a parser or a browser. */
  promised: number;
  leases: number;
  backlog: number;
  /** Pages that wait for a browser, or are in one. */
  renders: number;
  /** With a plug-in: the backlog of all crawls that have it, and the live parsers that do. */
  pluginLoad: { backlog: number; parsers: number } | null;
  storedBytes: number;
  runningMs: number;
  /** Some host has a URL that is due, now or later. */
  hasDue: boolean;
  /** Every such host is away. */
  isStalled: boolean;
  isSignedOut: boolean;
  /** How long all of its proxies have been dead. Null while one is not. */
  proxiesDeadMs: number | null;
  hasRechecks: boolean;
  /** Commits have changed its queues in ways that `hasDue` does not show yet. */
  hasDeltas: boolean;
  bulkTasks: string[];
}

type Spent = Pick<Progress, 'settings' | 'done' | 'runningMs' | 'storedBytes' | 'isSignedOut' | 'proxiesDeadMs'>;

/** The limit after which the crawl starts no new page. */
export function limitReached(crawl: Spent): StopReason | TroubleReason | null {
  const limit = limitOnRequests(crawl);
  return limit !== 'maxTime' && !isTrouble(limit) && crawl.done >= (crawl.settings.maxPages ?? Infinity)
    ? 'maxPages'
    : limit;
}

/** The limit, or the lost session, after which it makes no request at all. A revisit spends no page budget. */
export function limitOnRequests({
  settings,
  runningMs,
  storedBytes,
  isSignedOut,
  proxiesDeadMs,
}: Spent): StopReason | TroubleReason | null {
  if (isSignedOut) return 'signedOut';
  if ((proxiesDeadMs ?? -1) >= settings.outageWait) return 'proxiesDead';
  if (runningMs >= (settings.maxTime ?? Infinity)) return 'maxTime';
  return storedBytes >= (settings.maxStorage ?? Infinity) ? 'maxStorage' : null;
}

/** Nothing is in flight, and nothing can be offered until last retries are unparked. */
export function isIdle(crawl: Progress): boolean {
  const isQuiet =
    crawl.leases === 0 && crawl.backlog === 0 && !crawl.hasRechecks && !crawl.hasDeltas && crawl.bulkTasks.length === 0;
  if (crawl.renders > 0 && limitOnRequests(crawl) === null) return false;
  // A crawl whose seeds are still on their way has not begun.
  return isQuiet && crawl.hasUrls && (!crawl.hasDue || crawl.isStalled || limitReached(crawl) !== null);
}
