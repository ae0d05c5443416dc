import {
  ABORTED,
  HostCookies,
  SEND_AGAIN,
  STALE_CONNECTION,
  type FetchFailure,
  type FetchResult,
} from '@crawlfleet/http';
import { NO_REQUESTS, type RequestCounts, type Settings } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';
import type { Connection, HostGate } from './host-gate.ts';
import { ProxyPool, stoppedAtProxy, type PooledProxy } from './proxy-pool.ts';
import type { Failed, Host, HostLease, HostRequest, SessionTools } from './types.ts';

export const STOPPED = { failure: ABORTED };
/** The request met a dead proxy, and is to go through another. */
export const PROXY_DIED: Failed = {
  failure: { kind: 'transient', code: 'proxy_unreachable', message: 'The proxy is dead.' },
};
const NO_ACCESS = { trusted: false, seedOrigins: [], cookies: null };

/** Whether a failure may be the site's or the way to it, and is not ours or a cue to send again. */
function isUnanswered(failure: FetchFailure): boolean {
  const isRepeated = failure === STALE_CONNECTION || failure === SEND_AGAIN;
  return failure.kind !== 'aborted' && failure.kind !== 'refused' && !isRepeated;
}

/** Sends one request whose turn has come, with the host's cookies and proxy, and counts what came of it. */
export class Sender {
  readonly cookies: HostCookies;
  readonly proxies: ProxyPool | undefined;
  readonly counts: RequestCounts = { ...NO_REQUESTS };
  readonly #host: Host;
  readonly #settings: Settings;
  readonly #tools: SessionTools;
  readonly #gate: HostGate;
  readonly #lease: HostLease | undefined;

  constructor(host: Host, settings: Settings, tools: SessionTools, gate: HostGate, lease?: HostLease) {
    this.cookies = host.isAnonymous
      ? new HostCookies(null)
      : new HostCookies(host.cookies, host.domainCookies, settings);
    this.proxies = ProxyPool.for(settings, tools.client, tools.clock);
    this.#host = host.isAnonymous ? { ...host, seedOrigins: [] } : host;
    this.#settings = settings;
    this.#tools = tools;
    this.#gate = gate;
    this.#lease = lease;
  }

  /** What a request gives that was not made. */
  stopped(): Failed {
    return { failure: this.proxies?.outage ?? ABORTED };
  }

  /** To cover a wait and then a request. */
  extendLease(waitMs: number): Promise<boolean> | true {
    return this.#lease?.extendToCover(Math.max(waitMs, 0) + this.#settings.timeout) ?? true;
  }

  /** A request that was not made, or that failed while this machine's network was down, counts as aborted. */
  async exchange(request: HostRequest, connection: Connection, mayStart: () => boolean): Promise<FetchResult> {
    const { client, network, meter, clock, stopping, aborting } = this.#tools;
    const { host, trusted, seedOrigins } = this.#host;
    const settings = this.#settings;
    // robots.txt may redirect to another host, which gets none of this one's cookies, headers or trust.
    const isOwnHost = hostOf(request.normalUrl ?? request.url) === host;
    const own = request.isAnonymous ? { ...NO_ACCESS, trusted } : { trusted, seedOrigins, cookies: this.cookies };
    const access = isOwnHost ? own : NO_ACCESS;
    let startedAt = 0;
    let proxy: PooledProxy | undefined;
    const result = await this.#tools.inSlot(settings, async () => {
      // Checked here, since the wait for a slot may have been long.
      if (!mayStart()) return STOPPED;
      startedAt = clock.monotonic();
      const failure = await this.#lease?.enterAddress(request.url);
      if (failure) {
        if (failure.kind !== 'aborted') this.#gate.recordRequestEnd(connection);
        return { failure };
      }
      if (this.proxies) {
        proxy = await this.proxies.choose(hostOf(request.normalUrl ?? request.url));
        if (!proxy) return this.stopped();
      }
      // A slow lookup must not cost the request its turn, or the next batch could lose it in the same way.
      if (!(await this.extendLease(0)) || stopping.aborted) return STOPPED;
      startedAt = clock.monotonic();
      const { version } = this.cookies;
      const fetched = await client.fetch({
        ...request,
        ...access,
        settings: proxy?.settings ?? settings,
        signal: request.signal ?? aborting,
      });
      if (!('failure' in fetched && stoppedAtProxy(fetched.failure))) this.#gate.recordRequestEnd(connection);
      // Another connection may have been first to bring the cookie that this response sets.
      return 'capture' in fetched ? { ...fetched, cookiesChanged: this.cookies.version !== version } : fetched;
    });
    if ('failure' in result) {
      const { failure } = result;
      const waitedMs = clock.monotonic() - startedAt;
      const isProxyDead = proxy && (await this.#isProxyToBlame(proxy, failure));
      if (isProxyDead && (stoppedAtProxy(failure) || !failure.wasSent)) return PROXY_DIED;
      if (!failure.wasSent && (await network?.isToBlameFor(failure, startedAt))) return STOPPED;
      if (isUnanswered(failure)) this.counts.unanswered += 1;
      if (failure.code.endsWith('_timeout')) {
        this.counts.timeouts += 1;
        this.counts.timeoutMs += waitedMs;
      }
      return result;
    }
    if (proxy) this.proxies?.recordAnswer(proxy);
    const { status, address, body } = result.capture;
    const responseMs = clock.monotonic() - startedAt;
    meter.fetched(responseMs / 1000, body.length);
    this.counts.responses += 1;
    this.counts.responseMs += responseMs;
    if (status >= 500) this.counts.http5xx += 1;
    else if (status >= 400 && !(status === 404 && request.url.endsWith('/robots.txt'))) this.counts.http4xx += 1;
    if (!isOwnHost) return result;
    network?.recordResponse(request.url, address);
    this.#gate.recordResponse(status, responseMs, address);
    return result;
  }

  async #isProxyToBlame(proxy: PooledProxy, failure: FetchFailure): Promise<boolean | undefined> {
    if (!isUnanswered(failure)) return false;
    // A check of the proxy may take as long as a request.
    await this.extendLease(0);
    return this.proxies?.isToBlameFor(proxy, failure);
  }
}
