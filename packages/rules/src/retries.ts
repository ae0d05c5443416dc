import type { Problem, Settings } from '@crawlfleet/model';
import { retryLane } from './lanes.ts';

const MAX_BACKOFF_MS = 5 * 60_000;

/** A URL that stays in the frontier until `dueAt`, on the database's clock. */
export interface Retry {
  urlId: number;
  attempts: number;
  dueAt: number;
  lane: number;
  /** As in a row: a code and a message. */
  error: string;
}

/** The wait after so many failures: 1 s, 4 s, 16 s and so on. */
export function backoffAfter(failures: number): number {
  return Math.min(1000 * 4 ** (failures - 1), MAX_BACKOFF_MS);
}

/** The next attempt at a URL whose request has just ended in this way. Null if that was its outcome. */
export function retryOf(
  url: { id: number; attempts: number; isFree: boolean },
  { isTransient, problem }: { isTransient?: boolean; problem?: Problem },
  { retries }: Pick<Settings, 'retries'>,
  now: number,
): Retry | null {
  const attempts = url.attempts + 1;
  if (!isTransient || attempts > retries) return null;
  const [lane, error] = [retryLane(attempts === retries, url.isFree), `${problem?.code}: ${problem?.message}`];
  return { urlId: url.id, attempts, dueAt: now + backoffAfter(attempts), lane, error };
}

/** Codes of `blocked` that a site or the user intended. `retry` skips them unless one is named. */
export const DELIBERATE_BLOCKS = [
  'robots_disallowed',
  'crawl_delay_too_long',
  'private_address',
  'banned',
  'trap',
  'sign_out_link',
];

/** Under `retry`, a good row stays until its new answer comes. So does a failed one whose turn a limit may forestall. */
export function keepsRowUntilRetried(revisit: boolean, settings: Settings): boolean {
  const { maxPages, maxPagesPerHost, maxPagesPerDomain, maxTime } = settings;
  return revisit || (maxPages ?? maxPagesPerHost ?? maxPagesPerDomain ?? maxTime) !== null;
}
