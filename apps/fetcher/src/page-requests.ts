import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Sql } from '@crawlfleet/database';
import { hostAccessOf } from '@crawlfleet/frontier';
import { ResponseCache, type DecodedResponse, type DecodedResult } from '@crawlfleet/http';
import type { Header, Problem } from '@crawlfleet/model';
import { domainOf, isSignOutUrl, resolveUrl, withoutFragment } from '@crawlfleet/url';
import { isOverloaded, PageClient } from './page-client.ts';
import type { PageTools, PageVisit } from './page-hosts.ts';
import { SingleFlight } from './single-flight.ts';
import { HOST_PAUSED } from './throttle.ts';

export type { PageTools } from './page-hosts.ts';

export interface PageRequest {
  url: string;
  method: string;
  headers: Header[];
  body?: Uint8Array;
  signal?: AbortSignal;
}

/** The network of one page, while it is rendered. */
export interface PageNetwork {
  /** The Set-Cookie values that the browser starts with. */
  cookies: string[];
  /** One hop: a redirect is an answer. */
  fetch: (request: PageRequest) => Promise<DecodedResponse | { refused: string }>;
  /** Drops the requests that are left. Says why, if one was lost for a passing reason and the DOM may lack its part. */
  close(): Problem | null;
}

/** Those that load data. OPTIONS is the browser's CORS preflight. */
const METHODS = new Set(['GET', 'HEAD', 'POST', 'OPTIONS']);

/** One for each fetcher. */
export function createPageTools(sql: Sql): PageTools {
  return {
    accessOf: (crawlId, host) => hostAccessOf(sql, crawlId, host),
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

/** Answers what the pages of one visit ask of the network. The visit keeps the delay between its pages. */
export class PageRequests {
  readonly #visit: PageVisit;
  readonly #client: PageClient;

  constructor(visit: PageVisit, shared: PageTools) {
    this.#visit = visit;
    this.#client = new PageClient(visit, shared);
  }

  open(pageUrl: string): PageNetwork {
    const page = new URL(pageUrl);
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    let interruption: Problem | null = null;
    return {
      cookies: this.#visit.requester.cookies.setCookiesFor(page),
      fetch: async (request) => {
        const normalUrl = resolveUrl(request.url);
        if (typeof normalUrl !== 'string') return { refused: normalUrl.message };
        if (!METHODS.has(request.method)) return { refused: `A page may not send ${request.method} requests.` };
        if (this.#visit.settings.skipLinks !== 'none' && isSignOutUrl(normalUrl)) {
          return { refused: 'It looks like it signs out (--skip-links).' };
        }
        const url = new URL(withoutFragment(request.url));
        const signal = request.signal ? AbortSignal.any([request.signal, closing.signal]) : closing.signal;
        const result = await this.#client.fetch({ ...request, url, normalUrl }, signal);
        if (!signal.aborted) interruption ??= interruptionOf(result, url, page);
        return 'failure' in result ? { refused: result.failure.message } : result;
      },
      close() {
        closing.abort();
        return interruption;
      },
    };
  }
}

/** Another site's overload does not count, since that is most often a tracker's. */
function interruptionOf(result: DecodedResult, url: URL, page: URL): Problem | null {
  if ('failure' in result && result.failure.kind === 'aborted') return result.failure;
  const isPaused = 'failure' in result ? result.failure.code === HOST_PAUSED : isOverloaded(result.status);
  if (!isPaused || domainOf(url.hostname) !== domainOf(page.hostname)) return null;
  return { code: HOST_PAUSED, message: `${url.hostname} answered the page's requests with 429 or 503.` };
}
