import { LRUCache } from 'lru-cache';
import type { HostAccess } from '@crawlfleet/frontier';
import { ResponseCache } from '@crawlfleet/http';
import type { Settings } from '@crawlfleet/model';
import {
  HostSession,
  SingleFlight,
  Throttle,
  type Host,
  type HostLease,
  type PageOptions,
  type RobotsFile,
  type SessionTools,
} from '@crawlfleet/session';
import { domainOf } from '@crawlfleet/url';

const OTHER_HOST_CONNECTIONS = 2;
const ROBOTS_FAILURE_TTL = 10_000;

/** What rendering needs of a lease. A scrape, which has none, stands in for a crawl of its own. */
export interface PageContext {
  batch: Host & { crawlId: number; settingsVersion: number; seedOrigins: string[] };
  settings: Settings;
  tools: SessionTools;
}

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

export function createPageTools(accessOf: PageTools['accessOf']): PageTools {
  return {
    accessOf,
    responses: new ResponseCache(),
    robotsFiles: new LRUCache({
      ttl: 3_600_000,
      maxSize: 8_000_000,
      sizeCalculation: (file, key) => key.length + ('text' in file ? file.text.length : 0) + 500,
    }),
    inFlight: new SingleFlight(),
    throttles: new LRUCache({ max: 10_000 }),
  };
}

/** A host, as the pages of one visit may use it. Only hosts of one partition share what is cached. */
export interface PageHost {
  session: HostSession;
  partition: string;
}

export function ownHost(context: PageContext, shared: PageTools, lease?: HostLease): PageHost {
  const { batch, settings, tools } = context;
  const partition = partitionOf(context, batch.trusted, true);
  const pages = { throttle: new Throttle(tools.clock), shareRobots: robotsSharing(partition, shared) };
  return { session: new HostSession(batch, settings, tools, lease, pages), partition };
}

export async function otherHost(host: string, now: number, context: PageContext, shared: PageTools): Promise<PageHost> {
  const { batch, settings, tools } = context;
  const stored = await shared.accessOf(batch.crawlId, host);
  // A page that the crawl came upon elsewhere must not act with a seed's credentials, or reach its private address.
  const getsCredentials = batch.seedOrigins.length > 0 || domainOf(host) === domainOf(batch.host);
  const access = { ...stored, host, now, trusted: stored.trusted && batch.trusted, isAnonymous: !getsCredentials };
  const partition = partitionOf(context, access.trusted, getsCredentials);
  const throttle = shared.throttles.get(host) ?? new Throttle(tools.clock);
  shared.throttles.set(host, throttle);
  const pages = { throttle, connections: OTHER_HOST_CONNECTIONS, shareRobots: robotsSharing(partition, shared) };
  // A dead tracker must not hold up the page while the network is probed, so only a missing route leads to that.
  const network: SessionTools['network'] = {
    isToBlameFor: async (failure, since) =>
      failure.code === 'no_route' && !!(await tools.network?.isToBlameFor(failure, since)),
    recordResponse() {},
  };
  return { session: new HostSession(access, settings, { ...tools, network }, undefined, pages), partition };
}

/**
 * Nothing that is cached passes to another crawl, or outlives a change of settings. What was fetched with credentials,
 * or from a private address, is only for pages that could have fetched it.
 */
function partitionOf({ batch }: PageContext, trusted: boolean, getsCredentials: boolean): string {
  return `${batch.crawlId} ${batch.settingsVersion} ${trusted} ${getsCredentials}`;
}

function robotsSharing(partition: string, { inFlight, robotsFiles }: PageTools): PageOptions['shareRobots'] {
  return (origin, read) => {
    const key = `robots ${partition} ${origin}`;
    return inFlight.run(key, async () => {
      const known = robotsFiles.get(key);
      if (known) return known;
      const file = await read();
      if ('text' in file) robotsFiles.set(key, file);
      else if (file.failure.kind !== 'aborted') robotsFiles.set(key, file, { ttl: ROBOTS_FAILURE_TTL });
      return file;
    });
  };
}
