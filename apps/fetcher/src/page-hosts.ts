import type { LRUCache } from 'lru-cache';
import type { Batch, HostAccess } from '@crawlfleet/frontier';
import { ABORTED, HostCookies, type FetchResult, type ResponseCache, type RobotsFile } from '@crawlfleet/http';
import type { Settings } from '@crawlfleet/model';
import { domainOf } from '@crawlfleet/url';
import type { HostGate } from './host-gate.ts';
import type { Lease } from './lease.ts';
import type { Requester, RequestOptions, Tools } from './requester.ts';
import type { SingleFlight } from './single-flight.ts';
import { Throttle } from './throttle.ts';

/** What the pages of all of a fetcher's visits share. */
export interface PageTools {
  accessOf(crawlId: number, host: string): Promise<HostAccess>;
  responses: ResponseCache;
  /** Those that the database lacks, or holds an old copy of. */
  robotsFiles: LRUCache<string, RobotsFile>;
  inFlight: SingleFlight;
  /** By host, for requests that no lease covers. */
  throttles: LRUCache<string, Throttle>;
}

/** The visit whose pages are rendered. */
export interface PageVisit {
  batch: Batch;
  settings: Settings;
  lease: Lease;
  gate: HostGate;
  requester: Requester;
  tools: Tools;
}

export type PageRequestOptions = RequestOptions & { signal: AbortSignal };

/** A host, as the pages of one visit may use it. */
export interface PageHost {
  access: HostAccess;
  /** It gets none of the crawl's credentials or cookies. */
  isAnonymous: boolean;
  cookies: HostCookies;
  throttle: Throttle;
  connections(): number;
  send(options: PageRequestOptions): Promise<FetchResult>;
  /** After a 429 or 503. */
  slowDown?(retryAfter: number | null): void;
}

const OTHER_HOST_CONNECTIONS = 2;

export function leasedHost({ batch, settings, lease, gate, requester, tools }: PageVisit): PageHost {
  return {
    access: batch,
    isAnonymous: false,
    cookies: requester.cookies,
    throttle: new Throttle(tools.clock),
    connections: () => gate.connections,
    async send(options) {
      if (!(await lease.extendToCover(settings.timeout))) return { failure: ABORTED };
      return requester.sendOnce(gate.newConnection(), options, () => !options.signal.aborted);
    },
    slowDown: (retryAfter) => gate.slowDown(retryAfter, lease.now()),
  };
}

export async function otherHost(host: string, visit: PageVisit, shared: PageTools): Promise<PageHost> {
  const { batch, settings, tools } = visit;
  const stored = await shared.accessOf(batch.crawlId, host);
  // A page that the crawl came upon elsewhere must not act with a seed's credentials, or reach its private address.
  const getsCredentials = batch.seedOrigins.length > 0 || domainOf(host) === domainOf(batch.host);
  const access = {
    ...stored,
    trusted: stored.trusted && batch.trusted,
    seedOrigins: getsCredentials ? stored.seedOrigins : [],
  };
  const cookies = getsCredentials
    ? new HostCookies(stored.cookies, stored.domainCookies, settings)
    : new HostCookies(null);
  const throttle = shared.throttles.get(host) ?? new Throttle(tools.clock);
  shared.throttles.set(host, throttle);
  const { trusted, seedOrigins } = access;
  return {
    access,
    isAnonymous: !getsCredentials,
    cookies,
    throttle,
    connections: () => OTHER_HOST_CONNECTIONS,
    send: (options) =>
      tools.inSlot(settings, async () => {
        const startedAt = tools.clock.monotonic();
        const result = await tools.client.fetch({ ...options, settings, trusted, seedOrigins, cookies });
        const seconds = (tools.clock.monotonic() - startedAt) / 1000;
        if ('capture' in result) tools.meter.fetched(seconds, result.capture.body.length);
        return result;
      }),
  };
}
