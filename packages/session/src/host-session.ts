import { SEND_AGAIN, STALE_CONNECTION, type FetchResult, type HostCookies } from '@crawlfleet/http';
import { challengeOf, isSafeMethod, type RequestCounts, type Settings } from '@crawlfleet/model';
import { hostRejectionOf, isOverloaded, Origin, retryAfterOf, type Rejection } from '@crawlfleet/rules';
import { originOf, urlFilter } from '@crawlfleet/url';
import { HostGate, type Connection } from './host-gate.ts';
import type { ProxyPool } from './proxy-pool.ts';
import { RobotsReader } from './robots-reader.ts';
import { PROXY_DIED, Sender, STOPPED } from './sender.ts';
import { MAX_PAUSE_MS, Throttle } from './throttle.ts';
import type { Host, HostLease, HostRequest, PageOptions, SendResult, SessionTools, Failed } from './types.ts';

/** After a 429 or 503 that has no Retry-After. */
const DEFAULT_PAUSE_MS = 1000;
const MAX_SENDS = 10;
const PROBE_MAX_SIZE = 64 * 1024;

function rejected(rejection: Rejection): Failed {
  return { failure: { kind: 'refused', code: rejection.code, message: rejection.message }, rejection };
}

/** The one way to send to a host: its robots.txt, pace, cookies and circuit breakers. The caller stores them, or not. */
export class HostSession {
  readonly gate: HostGate;
  readonly cookies: HostCookies;
  readonly proxies: ProxyPool | undefined;
  readonly origins = new Map<string, Origin>();
  readonly counts: RequestCounts;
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
  readonly #sender: Sender;
  readonly #robots: RobotsReader;

  constructor(host: Host, settings: Settings, tools: SessionTools, lease?: HostLease, pages?: PageOptions) {
    this.gate = new HostGate(host, settings, tools.clock, tools.stopping);
    this.#sender = new Sender(host, settings, tools, this.gate, lease);
    ({ cookies: this.cookies, proxies: this.proxies, counts: this.counts } = this.#sender);
    this.rejection = hostRejectionOf(host.host, host.banned, host.closedUntil);
    this.#host = host;
    this.#settings = settings;
    this.#tools = tools;
    this.#lease = lease;
    this.#pages = pages;
    this.#throttle = pages?.throttle ?? (lease ? null : new Throttle(tools.clock));
    this.#clockOffset = host.now - tools.clock.monotonic();
    this.#robots = new RobotsReader(
      {
        gate: this.gate,
        isLeased: !this.#throttle,
        share: pages?.shareRobots,
        now: () => this.now(),
        originOf: (url) => this.originOf(url),
        send: (request) => this.#sendAndRepeat(request, null),
        extendLease: (waitMs) => this.#sender.extendLease(waitMs),
      },
      tools,
    );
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
      if (origin.needsRobots(this.now())) return this.#sender.stopped();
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
        if (++deaths > this.#settings.proxy.length) return this.#sender.stopped();
      } else if (!('failure' in result) || result.failure !== SEND_AGAIN || sends++ === MAX_SENDS) return result;
    }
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
      const result = await this.#sender.exchange(request, connection, mayStart);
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
      if (!(await this.#sender.extendLease(gate.readyAtFor(connection) - clock.monotonic()))) return STOPPED;
      await gate.waitUntilReady(connection);
      return send(connection);
    });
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
  readRobots(origin: Origin, options: { mayTryHttps?: boolean; signal?: AbortSignal }): Promise<void> {
    return this.#robots.read(origin, options);
  }
}
