import type { FetchFailure, FetchRequest, FetchResult, HttpClient } from '@crawlfleet/http';
import type { Meter, OriginState, Settings } from '@crawlfleet/model';
import type { Pace, Rejection } from '@crawlfleet/rules';
import type { Clock } from './clock.ts';
import type { RobotsFile } from './fetch-robots.ts';
import type { NetworkWatch } from './network-watch.ts';
import type { Throttle } from './throttle.ts';

/** What is known of a host when its session begins. */
export interface Host extends Pick<FetchRequest, 'trusted' | 'seedOrigins'> {
  host: string;
  /** The time on the clock of `closedUntil` and `origins`. Under a lease, the host is ready `waitMs` after it. */
  now: number;
  waitMs?: number;
  /** The delay of others that share the host, which holds if it is longer than the session's own. */
  minDelayMs?: number;
  pace?: Pace | null;
  banned: boolean;
  closedUntil: number | null;
  /** It gets none of the crawl's credentials or cookies. */
  isAnonymous?: boolean;
  cookies: string | null;
  domainCookies: Record<string, Record<string, string>>;
  origins: Record<string, OriginState>;
}

/** What all of a process's sessions share. */
export interface SessionTools {
  client: HttpClient;
  network?: Pick<NetworkWatch, 'isToBlameFor' | 'recordResponse'>;
  meter: Meter;
  clock: Clock;
  /** Start no more requests. */
  stopping: AbortSignal;
  /** Drop the requests in flight. */
  aborting: AbortSignal;
  /** Runs a request within the process's concurrency, and the crawl's. */
  inSlot(settings: Settings, request: () => Promise<FetchResult>): Promise<FetchResult>;
}

/** The right to a host that others may want too. It ends, and so gives the session a time slice. */
export interface HostLease {
  /** Whether a request that takes this long would end within the lease. */
  covers(ms: number): boolean;
  extendToCover(ms: number): Promise<boolean>;
  /** Null if the host's address has room for it. */
  enterAddress(url: string): Promise<FetchFailure | null>;
}

/** For the requests of rendered pages, which keep only Crawl-delay. */
export interface PageOptions {
  throttle: Throttle;
  /** In place of the number that the host's pace allows. */
  connections?: number;
  /** Gives an origin's robots.txt as another session has just read it, or else calls `read`. */
  shareRobots: (origin: string, read: () => Promise<RobotsFile>) => Promise<RobotsFile>;
}

export interface HostRequest extends Omit<FetchRequest, 'settings' | 'trusted' | 'seedOrigins' | 'cookies' | 'signal'> {
  /** What the rules go by, if `url` is not in the normal form. */
  normalUrl?: string;
  /** It goes without the crawl's credentials and cookies. */
  isAnonymous?: boolean;
  /** Drops the request, in place of `aborting`. */
  signal?: AbortSignal;
}

/** One that a rule kept from being sent has its `rejection`. One that is `aborted` says nothing of its URL. */
export type Failed = { failure: FetchFailure; rejection?: Rejection };
export type SendResult = Extract<FetchResult, { capture: unknown }> | Failed;
