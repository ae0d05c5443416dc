import { DEFAULT_HOSTS_PER_ADDRESS, type Settings } from '@crawlfleet/model';
import { isPrivateAddress } from '@crawlfleet/url';

/** A host's rate-limit state, shared by all crawls. Times are in milliseconds. */
export interface Pace {
  /** The delay that a 429 or 503 asked for. It decays with each successful response. */
  slowdownMs: number;
  responseMs: number | null;
  isPrivate: boolean;
}

export const NEW_PACE: Pace = { slowdownMs: 0, responseMs: null, isPrivate: false };

/** A batch starts no request after this long, which bounds the work that a crash loses. */
export const SLICE_MS = 2000;
/** A lease outlasts its last possible request by this much. */
export const LEASE_MARGIN_MS = 5000;
export const MAX_RETRY_AFTER_MS = 15 * 60_000;
export const MAX_CRAWL_DELAY_MS = 3_600_000;

const AUTO_DELAY = { min: 500, minPrivate: 50, max: 30_000 };
const SLOWDOWN = { first: 1000, max: 60_000, decay: 0.7, negligible: 50 };

function ownDelay({ delay }: Pick<Settings, 'delay'>, { responseMs, isPrivate }: Pace): number {
  if (delay !== 'auto') return delay;
  const min = isPrivate ? AUTO_DELAY.minPrivate : AUTO_DELAY.min;
  return Math.min(Math.max(2 * (responseMs ?? 0), min), AUTO_DELAY.max);
}

export function delayFor(settings: Settings, pace: Pace, crawlDelay: number): number {
  return Math.max(ownDelay(settings, pace), pace.slowdownMs, crawlDelay);
}

export function connectionsFor(settings: Settings, pace: Pace, crawlDelay: number): number {
  return pace.slowdownMs > 0 || crawlDelay > ownDelay(settings, pace) ? 1 : settings.connectionsPerHost;
}

/** How many hosts on this IP address may be fetched at once, or null for any number. */
export function hostLimitAt(address: string, { hostsPerAddress }: Settings): number | null {
  if (hostsPerAddress !== 'auto') return hostsPerAddress;
  return isPrivateAddress(address) ? null : DEFAULT_HOSTS_PER_ADDRESS;
}

export function afterAnswer(pace: Pace, responseMs: number, isPrivate: boolean): Pace {
  return { ...pace, isPrivate, responseMs: 0.7 * (pace.responseMs ?? responseMs) + 0.3 * responseMs };
}

export function slower(pace: Pace): Pace {
  return { ...pace, slowdownMs: Math.min(Math.max(2 * pace.slowdownMs, SLOWDOWN.first), SLOWDOWN.max) };
}

export function faster(pace: Pace): Pace {
  const slowdownMs = pace.slowdownMs * SLOWDOWN.decay;
  return { ...pace, slowdownMs: slowdownMs < SLOWDOWN.negligible ? 0 : slowdownMs };
}

/** The delay after a fetcher was lost, whose last request may have ended a moment ago. */
export function delayAfterLoss(delay: Settings['delay'], lastDelayMs: number | null): number {
  return Math.max(ownDelay({ delay }, NEW_PACE), lastDelayMs ?? 0);
}
