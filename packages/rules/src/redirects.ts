import type { Fetched, ParsedPage, Problem } from '@crawlfleet/model';
import { requestTagOf } from '@crawlfleet/url';

const MAX_REDIRECTS = 20;

/** A redirect loop or a page that reloads itself may end once a cookie is sent, so its URLs get this many attempts. */
const MAX_COOKIE_LOOP_ATTEMPTS = 3;

/** Covers requests that were in flight when a cookie was set, and the clocks of different fetchers. */
const COOKIE_MARGIN_MS = 60_000;

export const REDIRECT_LOOP: Problem = { code: 'redirect_loop', message: 'Its redirects lead back to it.' };

/** Why a redirect is not followed, if it is not. `hops` counts the redirects in a row that led to its URL. */
export function redirectProblem(hops: number): Problem | undefined {
  if (hops < MAX_REDIRECTS) return undefined;
  return { code: 'too_many_redirects', message: `It is the end of over ${MAX_REDIRECTS} redirects in a row.` };
}

/** It brought a new cookie and reloads itself, so the page is yet to come. */
export function isWaitingPage({ url, state, answer, attempts }: Fetched, parsed: ParsedPage | null): boolean {
  if (requestTagOf(url)) return false;
  return state === 'done' && !!parsed?.reloads && !!answer?.setCookie && attempts < MAX_COOKIE_LOOP_ATTEMPTS;
}

/** Pages that lead to one another in a circle. */
export interface Loop {
  /** The most that one of them has had. */
  attempts: number;
  /** Of several loops through one detour only the first sets the cookie, so any cookie of the site counts. */
  hasCookies: boolean;
  /** Otherwise one of them is a page with a single link, as one that refreshes is. */
  isAllRedirects: boolean;
}

/** What becomes of a loop's redirects. Null leaves them as they are. */
export function loopVerdict({ attempts, hasCookies, isAllRedirects }: Loop): 'retry' | 'fail' | null {
  if (hasCookies && attempts < MAX_COOKIE_LOOP_ATTEMPTS) return 'retry';
  return isAllRedirects ? 'fail' : null;
}

/** Whether a redirect to a detour that sets a cookie was fetched without that cookie. */
export function predatesCookie({ attempts, msAfterCookie }: { attempts: number; msAfterCookie: number }): boolean {
  return attempts === 1 && msAfterCookie < COOKIE_MARGIN_MS;
}
