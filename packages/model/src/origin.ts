import type { Problem } from './errors.ts';

/** A URL in a run of failures, with the attempts that it had before. */
export interface FailedUrl {
  id: number;
  attempts: number;
  /** It has no retry left. */
  isLast: boolean;
  /** The URL had failed before. */
  isRetry?: true;
}

/** What keeps an origin's URLs queued, through no fault of theirs. */
export interface Trouble extends Problem {
  code: 'site_away' | 'signed_out';
  /** How long it had lasted at the last probe. */
  awayMs: number;
  probeAt: number;
}

export interface Health {
  /** Pages that it has served, which are asked for again to tell whose fault a failure is. */
  probeUrls: string[];
  latestUrl?: string;
  /** The URLs that have failed since its last answer, and how many of them set off a probe. */
  failures: FailedUrl[];
  runLimit?: number;
  /** Ids of URLs whose last failure was found to be their own only after their batch. The next one stands. */
  cleared?: number[];
  trouble?: Trouble;
  awaySince?: number;
  /** How many single probes it has been sent. */
  probes?: number;
}

/** How a page treats a visitor. */
export type View = 'withheld' | 'served' | 'offersSignOut';

/** Of the origin of `--login`. */
export interface LoginState {
  /** Of the URL and the fields that the rest is about. */
  digest: string;
  /** How often the form was sent since that was last shown to work, and what became of the last time. */
  attempts: number;
  refusal?: string;
  isSignedIn: boolean;
  /** A page that has this view only within a session. */
  witness?: { url: string; view: View };
}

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
  health: Health;
  login?: LoginState;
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
  health: { probeUrls: [], failures: [] },
  consecutive403s: 0,
  hasServedPage: false,
  breaker: null,
};
