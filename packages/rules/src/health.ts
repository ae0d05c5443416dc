// What an origin remembers to tell its own trouble from a page's, and how long that trouble is waited for.
import { crc32 } from 'node:zlib';
import type { FailedUrl, Health, Settings, Trouble, TroubleReason } from '@crawlfleet/model';
import { isSignInPage, type Verdict } from './fault.ts';

const PROBE_URLS = 3;
/** How many URLs may fail in a row before a probe. It grows while the probes find the site well. */
const RUN = { first: 3, ofFirstTries: 6, most: 48 };
const PROBE_EVERY_MS = { least: 1000, most: 30_000, pastTheWait: 15 * 60_000 };
/** Hosts that are at most this share of a crawl's are waited for only so long, once all else is done. */
const FEW_HOSTS = { share: 1 / 4, waitMs: 30_000 };

/**
 * Keeps the first page, and those with the least hash: a spread over the site that seldom changes. With credentials it
 * also keeps the latest, which is the likeliest to need them.
 */
export function withServedPage(health: Health, url: string, hasCredentials: boolean): Health {
  if (hasCredentials && isSignInPage(new URL(url).pathname)) return health;
  const { probeUrls } = health;
  if (hasCredentials) health = { ...health, latestUrl: url };
  if (probeUrls.includes(url)) return health;
  const [first, ...others] = [...probeUrls, url];
  const kept = [first, ...others.sort((one, other) => crc32(one) - crc32(other))].slice(0, PROBE_URLS);
  return kept.includes(url) ? { ...health, probeUrls: kept } : health;
}

export function withoutProbeUrl(health: Health, url: string): Health {
  const latestUrl = health.latestUrl === url ? undefined : health.latestUrl;
  return { ...health, latestUrl, probeUrls: health.probeUrls.filter((each) => each !== url) };
}

/** An answer ends the run of failures that came before its request. */
export function afterAnswerTo(health: Health, earlier: FailedUrl[]): Health {
  if (earlier.length === 0 && health.awaySince === undefined && health.runLimit === undefined) return health;
  const failures = health.failures.filter((failure) => !earlier.includes(failure));
  return { ...health, failures, awaySince: undefined, runLimit: undefined };
}

/** A URL keeps the attempts that it had before its first failure of the run. */
export function withFailure(health: Health, failure: FailedUrl): Health {
  const { attempts } = health.failures.find(({ id }) => id === failure.id) ?? failure;
  const isRetry = failure.attempts > 0 || undefined;
  const others = health.failures.filter(({ id }) => id !== failure.id);
  return { ...health, failures: [...others, { ...failure, attempts, isRetry }] };
}

/** On a flaky site a few first tries fail together by chance, and a probe would only fetch a good page again. */
export function isRunTooLong({ failures, runLimit = RUN.first, awaySince }: Health): boolean {
  const isChance =
    awaySince === undefined && failures.length < RUN.ofFirstTries && !failures.some(({ isRetry }) => isRetry);
  return failures.length >= runLimit && !isChance;
}

/**
 * No failure becomes a row before a probe. One also precedes a URL's last attempt: a site that comes back just after that
 * attempt would otherwise seem to have been well all along.
 */
export function needsProbe(health: Health, now: number, onLastAttempt: number[] = []): boolean {
  if (health.trouble) return health.trouble.probeAt <= now;
  return isRunTooLong(health) || health.failures.some(({ id, isLast }) => isLast || onLastAttempt.includes(id));
}

export function afterVerdict(
  health: Health,
  origin: string,
  verdict: Verdict,
  settings: Settings,
  now: number,
): Health {
  if (verdict.fault === 'page') {
    // A site that is back counts as away since the same time until a queued URL answers: that URL may be what fells it.
    if (health.trouble) return { ...health, trouble: undefined };
    const runLimit = isRunTooLong(health) ? Math.min(2 * health.failures.length, RUN.most) : health.runLimit;
    return { ...health, failures: [], awaySince: undefined, runLimit };
  }
  const awaySince = health.awaySince ?? now;
  const [awayMs, probeAt] = [now - awaySince, nextProbeAt(awaySince, now, settings)];
  const trouble: Trouble =
    verdict.fault === 'site'
      ? { code: 'site_away', message: `${origin} is away. ${verdict.problem.message}`, awayMs, probeAt }
      : { code: 'signed_out', message: verdict.message ?? signedOutMessage(origin, verdict.place), awayMs, probeAt };
  return { ...health, failures: [], awaySince, trouble };
}

function signedOutMessage(origin: string, place: string | null): string {
  const what = place === null ? 'answer 401' : `redirect to ${place}`;
  return `The crawl is signed out of ${origin}: pages that it was served before now ${what}. If they have only moved, --exclude them.`;
}

export function nextProbeAt(since: number, now: number, { outageWait }: Pick<Settings, 'outageWait'>): number {
  const { least, most, pastTheWait } = PROBE_EVERY_MS;
  // All hosts at the same times, so that between them nothing is in flight and the crawl can end.
  if (now >= since + outageWait) return (Math.floor(now / pastTheWait) + 1) * pastTheWait;
  return Math.min(now + Math.min(Math.max((now - since) / 2, least), most), since + outageWait);
}

export const reasonOf = ({ code }: Trouble): TroubleReason => (code === 'site_away' ? 'siteAway' : 'signedOut');

/** The hosts that are all that a crawl has left. Only those that have a seed or have given pages are counted. */
export interface AwayHosts {
  away: number;
  all: number;
  /** Of the one that went away last. */
  awayMs: number;
}

export function stateWhileAway(
  { away, all, awayMs }: AwayHosts,
  { outageWait }: Pick<Settings, 'outageWait'>,
): 'running' | 'paused' | 'finished' {
  const areFew = all > 0 && away <= all * FEW_HOSTS.share;
  if (awayMs < (areFew ? Math.min(FEW_HOSTS.waitMs, outageWait) : outageWait)) return 'running';
  return areFew ? 'finished' : 'paused';
}
