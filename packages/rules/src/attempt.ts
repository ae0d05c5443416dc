// What a failure, or a response's Retry-After, means for the URL that was requested.
import { formatDuration, type Capture, type Problem } from '@crawlfleet/model';
import { MAX_RETRY_AFTER_MS } from './pacing.ts';
import type { ResponseClass } from './response.ts';
import { redirectWaitOf, retryAfterOf } from './retry-after.ts';

/**
 * `refused`: by the address guard or another rule. `permanent`: trying again cannot help. `unreachable`: no connection,
 * or no answer. `transient`: the exchange broke off. `aborted`: by the caller.
 */
export interface FetchFailure extends Problem {
  kind: 'refused' | 'permanent' | 'unreachable' | 'transient' | 'aborted';
  /** It was a POST, or the like, that the server may have acted on. So it is not to be repeated. */
  wasSent?: true;
}

export const isOverloaded = (status: number): boolean => status === 429 || status === 503;

export function classifyFailure({ kind, code, message, wasSent }: FetchFailure): ResponseClass {
  const isTransient = !wasSent && (kind === 'unreachable' || kind === 'transient');
  return { state: kind === 'refused' ? 'blocked' : 'failed', problem: { code, message }, isTransient };
}

/**
 * A wait that is too long fails the URL. A redirect's wait is for its target, and not for this host's other URLs.
 * `followAt` is on the clock of `now`, and a date in the header on that of `wall`.
 */
export function withRetryAfter(response: ResponseClass, capture: Capture, now: number, wall = now): ResponseClass {
  const { status, headers } = capture;
  const isRedirect = response.state === 'redirected';
  if (!isRedirect && !(response.state === 'failed' && isOverloaded(status))) return response;
  const waitMs = isRedirect ? redirectWaitOf(capture, wall) : (retryAfterOf(headers, wall) ?? 0);
  if (waitMs <= MAX_RETRY_AFTER_MS)
    return isRedirect && waitMs > 0 ? { ...response, followAt: now + waitMs } : response;
  const message = `The server answered ${status} and asked for a wait of over ${formatDuration(MAX_RETRY_AFTER_MS)}.`;
  return { ...response, state: 'failed', problem: { code: `http_${status}`, message }, isTransient: false };
}

/** How long a waiting room pauses its host. It sends visitors back to a known URL, which would be asked for at once. */
export function waitingRoomMs(url: string, { followAt, answer }: ResponseClass, now: number): number {
  return followAt !== undefined && (answer?.setCookie || answer?.location === url) ? followAt - now : 0;
}
