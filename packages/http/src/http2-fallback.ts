import type { FetchFailure } from '@crawlfleet/rules';
import { LRUCache } from 'lru-cache';
import { STALE_CONNECTION, STREAM_REFUSED } from './failures.ts';

const MAX_ROUTES = 10_000;
const TTL = 60 * 60 * 1000;
/** In a row, on one route. */
const MAX_REFUSALS = 4;

interface State {
  /** `broken`: HTTP/2 is not offered. `only`: the server takes nothing else, so there is no falling back. */
  http2: 'untried' | 'works' | 'broken' | 'only';
  refusals: number;
}

/**
 * Which routes are offered HTTP/2. Where it fails, the request is repeated over HTTP/1.1, and the route keeps to that
 * for an hour. If HTTP/1.1 fails too, the protocol was not to blame.
 */
export class Http2Fallback {
  readonly #states = new LRUCache<string, State>({ max: MAX_ROUTES, ttl: TTL });

  isBroken(routeKey: string): boolean {
    return this.#states.get(routeKey)?.http2 === 'broken';
  }

  isOnlyHttp2(routeKey: string): boolean {
    return this.#states.get(routeKey)?.http2 === 'only';
  }

  recordResponse(routeKey: string): void {
    const state = this.#stateOf(routeKey);
    state.refusals = 0;
    if (state.http2 === 'untried') state.http2 = 'works';
  }

  /** Whether a request that failed over HTTP/2 is worth repeating at once. */
  recordFailure(routeKey: string, failure: FetchFailure): boolean {
    if (failure === STALE_CONNECTION) return false;
    const { http2, refusals } = this.#stateOf(routeKey);
    if (failure === STREAM_REFUSED) {
      this.#stateOf(routeKey).refusals += 1;
      if (refusals < (http2 === 'only' ? 4 * MAX_REFUSALS : MAX_REFUSALS)) return true;
    }
    if (http2 === 'only') return false;
    this.#states.set(routeKey, { http2: 'broken', refusals: 0 });
    // Where HTTP/2 has answered before, a slow page is likelier, and would take its time twice.
    return !failure.code.endsWith('_timeout') || http2 !== 'works';
  }

  /** The same, for a request that failed where HTTP/2 was withheld. */
  recordFallbackFailure(routeKey: string, failure: FetchFailure): boolean {
    if (failure === STALE_CONNECTION) return false;
    // RFC 7301 §3.2: a server that has none of the offered protocols ends the handshake.
    const isOnly = failure.code === 'tls_handshake_failed' && failure.message.includes('NO_APPLICATION_PROTOCOL');
    this.#states.set(routeKey, { http2: isOnly ? 'only' : 'untried', refusals: 0 });
    return isOnly;
  }

  #stateOf(routeKey: string): State {
    let state = this.#states.get(routeKey);
    if (!state) this.#states.set(routeKey, (state = { http2: 'untried', refusals: 0 }));
    return state;
  }
}
