import {
  ABORTED,
  HostCookies,
  SEND_AGAIN,
  STALE_CONNECTION,
  type FetchFailure,
  type FetchResult,
} from '@crawlfleet/http';
import { challengeOf, isSafeMethod, NO_REQUESTS, type RequestCounts, type Settings } from '@crawlfleet/model';
import {
  hostRejectionOf,
  isOverloaded,
  MAX_RETRY_AFTER_MS,
  Origin,
  retryAfterOf,
  type Rejection,
} from '@crawlfleet/rules';
import { hostOf, originOf, urlFilter } from '@crawlfleet/url';
import { fetchRobots, ROBOTS_MAX_SIZE, type RobotsFile } from './fetch-robots.ts';
import { HostGate, type Connection } from './host-gate.ts';
import { speaksHttps, speaksNoHttp, withHttps } from './https-fallback.ts';
import { ProxyPool, stoppedAtProxy, type PooledProxy } from './proxy-pool.ts';
import { SingleFlight } from './single-flight.ts';
import { MAX_PAUSE_MS, Throttle } from './throttle.ts';
import type { Host, HostLease, HostRequest, PageOptions, SendResult, SessionTools, Failed } from './types.ts';

/** After a 429 or 503 that has no Retry-After. */
const DEFAULT_PAUSE_MS = 1000;
const MAX_SENDS = 10;
const PROBE_MAX_SIZE = 64 * 1024;
const STOPPED = { failure: ABORTED };
/** The request met a dead proxy, and is to go through another. */
const PROXY_DIED: Failed = { failure: { kind: 'transient', code: 'proxy_unreachable', message: 'The proxy is dead.' } };
const NO_ACCESS = { trusted: false, seedOrigins: [], cookies: null };

/** Whether a failure may be the site's or the way to it, and is not ours or a cue to send again. */
function isUnanswered(failure: FetchFailure): boolean {
  const isRepeated = failure === STALE_CONNECTION || failure === SEND_AGAIN;
  return failure.kind !== 'aborted' && failure.kind !== 'refused' && !isRepeated;
}

function rejected(rejection: Rejection): Failed {
  return { failure: { kind: 'refused', code: rejection.code, message: rejection.message }, rejection };
}

/** The one way to send to a host: its robots.txt, pace, cookies and circuit breakers. The caller stores them, or not. */
export class HostSession {
  readonly gate: HostGate;
  readonly cookies: HostCookies;
  readonly proxies: ProxyPool | undefined;
  readonly origins = new Map<string, Origin>();
  readonly counts: RequestCounts = { ...NO_REQUESTS };
  /** Why the host may be sent nothing at all. */
  readonly rejection: Rejection | null;
  readonly #host: Host;
  readonly #settings: Settings;
  readonly #tools: SessionTools;
  readonly #lease: HostLease | undefined;
  readonly #pages: PageOptions | undefined;
  /** Null for a leased batch, which takes its turns from the gate and ends where others would wait. */
  readonly #throttle: Throttle | null;
  readonly #clockOffset: number;
  readonly #readingRobots = new SingleFlight();

  constructor(host: Host, settings: Settings, tools: SessionTools, lease?: HostLease, pages?: PageOptions) {
    this.gate = new HostGate(host, settings, tools.clock, tools.stopping);
    this.cookies = host.isAnonymous
      ? new HostCookies(null)
      : new HostCookies(host.cookies, host.domainCookies, settings);
    this.proxies = ProxyPool.for(settings, tools.client, tools.clock);
    this.rejection = hostRejectionOf(host.host, host.banned, host.closedUntil);
    this.#host = host.isAnonymous ? { ...host, seedOrigins: [] } : host;
    this.#settings = settings;
    this.#tools = tools;
    this.#lease = lease;
    this.#pages = pages;
    this.#throttle = pages?.throttle ?? (lease ? null : new Throttle(tools.clock));
    this.#clockOffset = host.now - tools.clock.monotonic();
  }

  /** The time on the host's clock, which under a lease is the database's. */
  now(): number {
    return this.#clockOffset + this.#tools.clock.monotonic();
  }

  originOf(url: string): Origin {
    const name = originOf(url);
    let origin = this.origins.get(name);
    if (!origin) {
      origin = new Origin(name, this.#host.origins[name], this.#settings, this.now());
      this.origins.set(name, origin);
      this.gate.crawlDelay = Math.max(this.gate.crawlDelay, origin.crawlDelay);
    }
    return origin;
  }

  /** One hop: a redirect is an answer. */
  async send(request: HostRequest): Promise<SendResult> {
    const url = request.normalUrl ?? request.url;
    return (await this.check(url, request.signal)) ?? this.#sendAndRepeat(request, this.originOf(url));
  }

  /** For steps that must end in one batch, as those of signing in. It extends the lease, but breaks no pause. */
  async sendPastSlice(request: HostRequest): Promise<SendResult> {
    if (this.gate.isPaused) return STOPPED;
    const origin = this.originOf(request.url);
    const result = (await this.check(request.url)) ?? (await this.#sendAndRepeat(request, null));
    this.#tellBreaker(origin, result);
    if ('capture' in result && isOverloaded(result.capture.status))
      this.gate.slowDown(retryAfterOf(result.capture.headers, this.#tools.clock.wall()), this.now());
    return result;
  }

  /** Null if the host, its circuit breaker and robots.txt allow a URL. Otherwise what `send` would give. */
  async check(url: string, signal?: AbortSignal): Promise<Failed | null> {
    if (this.rejection) return rejected(this.rejection);
    const origin = this.originOf(url);
    if (origin.needsRobots(this.now())) {
      await this.readRobots(origin, { signal });
      if (origin.needsRobots(this.now())) return this.#stopped();
    }
    const rejection = origin.rejectionOf(url);
    return rejection && rejected(rejection);
  }

  /**
   * The rule for repeating a request at once, which costs no attempt: if the server had closed the idle connection, or
   * asks for a wait that the throttle sits out. `origin` is null for robots.txt and probes, which its breaker does not govern.
   */
  async #sendAndRepeat(request: HostRequest, origin: Origin | null): Promise<SendResult> {
    const result = await this.#sendUntilTaken(request, origin);
    const mayRepeat =
      'failure' in result
        ? result.failure === STALE_CONNECTION
        : this.#throttle !== null &&
          isSafeMethod(request.fromPage?.method) &&
          isOverloaded(result.capture.status) &&
          (retryAfterOf(result.capture.headers, this.#tools.clock.wall()) ?? 0) <= MAX_PAUSE_MS;
    return mayRepeat ? this.#sendUntilTaken(request, origin) : result;
  }

  /** Nor does it cost an attempt if the server refuses a stream, its HTTP/2 fails, or the proxy is dead. Each repeat waits for its turn. */
  async #sendUntilTaken(request: HostRequest, origin: Origin | null): Promise<SendResult> {
    for (let sends = 1, deaths = 0; ;) {
      const result = await this.#sendInTurn(request, origin);
      if (result === PROXY_DIED) {
        if (++deaths > this.#settings.proxy.length) return this.#stopped();
      } else if (!('failure' in result) || result.failure !== SEND_AGAIN || sends++ === MAX_SENDS) return result;
    }
  }

  #stopped(): Failed {
    return { failure: this.proxies?.outage ?? ABORTED };
  }

  #sendInTurn(request: HostRequest, origin: Origin | null): Promise<SendResult> {
    const { gate } = this;
    const { clock, stopping, aborting } = this.#tools;
    const isInSlice = origin !== null && !this.#throttle;
    const mayStart = (): boolean =>
      isInSlice
        ? gate.isOpen && this.#lease?.covers(this.#settings.timeout) !== false
        : !stopping.aborted && !request.signal?.aborted;
    const send = async (connection: Connection): Promise<SendResult> => {
      if (origin?.state.breaker) return rejected(origin.state.breaker);
      const result = await this.#exchange(request, connection, mayStart);
      if (origin && !this.#pages) this.#tellBreaker(origin, result);
      if ('capture' in result && isOverloaded(result.capture.status) && (origin || this.#throttle)) {
        const retryAfter = retryAfterOf(result.capture.headers, clock.wall());
        gate.slowDown(retryAfter, this.now());
        this.#throttle?.pause(retryAfter ?? DEFAULT_PAUSE_MS);
      }
      return result;
    };
    if (this.#throttle) {
      const connections = this.#pages?.connections ?? gate.connections;
      const delay = this.#pages ? gate.crawlDelay : gate.delay;
      return this.#throttle.run({ connections, delay }, request.signal ?? aborting, () => send(gate.newConnection()));
    }
    return gate.onConnection(async (connection) => {
      if (isInSlice) return (await gate.waitForTurn(connection)) ? send(connection) : STOPPED;
      // Finish robots.txt's redirects in this batch, extending the lease: the next batch would restart them.
      if (!(await this.#extendLease(gate.readyAtFor(connection) - clock.monotonic()))) return STOPPED;
      await gate.waitUntilReady(connection);
      return send(connection);
    });
  }

  /** To cover a wait and then a request. */
  #extendLease(waitMs: number): Promise<boolean> | true {
    return this.#lease?.extendToCover(Math.max(waitMs, 0) + this.#settings.timeout) ?? true;
  }

  /** A request that was not made, or that failed while this machine's network was down, counts as aborted. */
  async #exchange(request: HostRequest, connection: Connection, mayStart: () => boolean): Promise<FetchResult> {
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
        if (failure.kind !== 'aborted') this.gate.recordRequestEnd(connection);
        return { failure };
      }
      if (this.proxies) {
        proxy = await this.proxies.choose(hostOf(request.normalUrl ?? request.url));
        if (!proxy) return this.#stopped();
      }
      // A slow lookup must not cost the request its turn, or the next batch could lose it in the same way.
      if (!(await this.#extendLease(0)) || stopping.aborted) return STOPPED;
      startedAt = clock.monotonic();
      const { version } = this.cookies;
      const fetched = await client.fetch({
        ...request,
        ...access,
        settings: proxy?.settings ?? settings,
        signal: request.signal ?? aborting,
      });
      if (!('failure' in fetched && stoppedAtProxy(fetched.failure))) this.gate.recordRequestEnd(connection);
      // Another connection may have been first to bring the cookie that this response sets.
      return 'capture' in fetched ? { ...fetched, cookiesChanged: this.cookies.version !== version } : fetched;
    });
    if ('failure' in result) {
      const { failure } = result;
      const isProxyDead = proxy && (await this.#isProxyToBlame(proxy, failure));
      if (isProxyDead && (stoppedAtProxy(failure) || !failure.wasSent)) return PROXY_DIED;
      if (!failure.wasSent && (await network?.isToBlameFor(failure, startedAt))) return STOPPED;
      if (isUnanswered(failure)) this.counts.unanswered += 1;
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
    this.gate.recordResponse(status, responseMs, address);
    return result;
  }

  async #isProxyToBlame(proxy: PooledProxy, failure: FetchFailure): Promise<boolean | undefined> {
    if (!isUnanswered(failure)) return false;
    // A check of the proxy may take as long as a request.
    await this.#extendLease(0);
    return this.proxies?.isToBlameFor(proxy, failure);
  }

  #tellBreaker(origin: Origin, result: FetchResult): void {
    if ('capture' in result) origin.recordResponse(result.capture.status, this.now(), challengeOf(result.capture));
    else if (result.failure.kind === 'aborted') this.gate.close();
  }

  /** Whether a URL that is not in the queue may be asked for, to check the site or the session. */
  mayProbe(url: string): boolean {
    return !this.originOf(url).rejectionOf(url) && !this.#settings.exclude.some((pattern) => urlFilter(pattern)(url));
  }

  /** Asks whether a URL answers. It may follow the batch's time slice, but not break a pause that the host asked for. */
  async probe(url: string, isAnonymous = false): Promise<SendResult> {
    if (this.gate.isPaused) return STOPPED;
    const result = await this.#sendAndRepeat(
      { url, isAnonymous, maxSize: PROBE_MAX_SIZE, wantsBody: () => true },
      null,
    );
    if ('failure' in result || !isOverloaded(result.capture.status)) return result;
    const retryAfter = retryAfterOf(result.capture.headers, this.#tools.clock.wall());
    if (retryAfter !== null) this.gate.slowDown(retryAfter, this.now());
    return result;
  }

  /** Does nothing unless it is due. `mayTryHttps` is for a seed that was typed without a scheme. */
  readRobots(origin: Origin, { mayTryHttps, signal }: { mayTryHttps?: boolean; signal?: AbortSignal }): Promise<void> {
    return this.#readingRobots.run(origin.name, async () => {
      if (!origin.needsRobots(this.now())) return;
      if (!this.#throttle && !(await this.gate.waitForTurn(this.gate.newConnection()))) return;
      const { file, first } = await this.#requestRobots(origin.name, signal);
      if (mayTryHttps && speaksNoHttp(origin.name, first)) {
        const secure = await this.#requestRobots(withHttps(origin.name), signal);
        if ('failure' in secure.first && secure.first.failure.kind === 'aborted') return this.gate.close();
        if (speaksHttps(origin.name, secure.first, origin.isOnLastTry)) {
          origin.recordHttpsOnly(this.now());
          return this.#recordRobots(this.originOf(`${withHttps(origin.name)}/`), secure.file);
        }
      }
      this.#recordRobots(origin, file);
    });
  }

  /** `first` is the origin's own answer, before any redirect. */
  async #requestRobots(origin: string, signal?: AbortSignal): Promise<{ file: RobotsFile; first: FetchResult }> {
    let first: FetchResult | undefined;
    const get = async (url: string, waitMs: number): Promise<FetchResult> => {
      if (waitMs > 0 && !(await this.#extendLease(waitMs))) return STOPPED;
      if (waitMs > 0) await this.#tools.clock.sleep(waitMs, signal ?? this.#tools.stopping);
      const request = { url, signal, maxSize: ROBOTS_MAX_SIZE, wantsBody: (status: number) => status < 300 };
      const result = await this.#sendAndRepeat(request, null);
      first ??= result;
      return result;
    };
    const read = (): Promise<RobotsFile> =>
      fetchRobots(origin, get, this.#throttle ? MAX_PAUSE_MS : MAX_RETRY_AFTER_MS);
    const file = await (this.#pages?.shareRobots(origin, read) ?? read());
    return { file, first: first ?? STOPPED };
  }

  #recordRobots(origin: Origin, file: RobotsFile): void {
    if ('text' in file) origin.recordRobots(file.text, this.now());
    else if (file.failure.kind !== 'aborted') {
      origin.recordRobotsFailure(file.failure, this.now());
      if (file.retryAfter !== null && !this.#throttle) this.gate.slowDown(file.retryAfter, this.now());
    } else if (!this.#throttle) this.gate.close();
    this.gate.crawlDelay = Math.max(this.gate.crawlDelay, origin.crawlDelay);
  }
}
