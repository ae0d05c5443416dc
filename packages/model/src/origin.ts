import type { Problem } from './errors.ts';

/** What one crawl knows of a scheme, host and port. Times are the database's, in milliseconds since 1970. */
export interface OriginState {
  /** Null until robots.txt has been read; empty when there is none. */
  robots: string | null;
  /** When to ask for robots.txt again. */
  robotsDueAt: number;
  /** Failures in a row to get robots.txt, and the last one's cause. */
  robotsFailures: number;
  robotsProblem: Problem | null;
  sitemapsQueued: boolean;
  /** Requests in a row that got no response. */
  consecutiveFailures: number;
  /** 403s in a row. */
  consecutive403s: number;
  hasServedPage: boolean;
  /** Until then, its seeds that were typed without a scheme move to HTTPS. */
  httpsOnlyUntil?: number;
  /** The circuit breaker. Until `until`, the origin's URLs get this state and error without a request. */
  breaker: (Problem & { state: 'failed' | 'blocked'; until: number }) | null;
}

export const NEW_ORIGIN: OriginState = {
  robots: null,
  robotsDueAt: 0,
  robotsFailures: 0,
  robotsProblem: null,
  sitemapsQueued: false,
  consecutiveFailures: 0,
  consecutive403s: 0,
  hasServedPage: false,
  breaker: null,
};
