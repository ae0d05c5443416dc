import {
  ABORTED,
  decodeResponse,
  fetchRobots,
  redirectWaitOf,
  retryAfterOf,
  ROBOTS_MAX_SIZE,
  STALE_CONNECTION,
  type DecodedResult,
  type FetchFailure,
  type FetchResult,
} from '@crawlfleet/http';
import { formatDuration, UnavailableError, type Header } from '@crawlfleet/model';
import { hostOf, originOf } from '@crawlfleet/url';
import { Origin } from './origin.ts';
import {
  leasedHost,
  otherHost,
  type PageHost,
  type PageRequestOptions,
  type PageTools,
  type PageVisit,
} from './page-hosts.ts';
import { MAX_PAUSE_MS } from './throttle.ts';

export interface Subrequest {
  /** As the page wrote it, since a signed URL must keep its escapes. */
  url: URL;
  normalUrl: string;
  method: string;
  headers: Header[];
  body?: Uint8Array;
}

/** After a 429 or 503 that has no Retry-After. */
const DEFAULT_PAUSE_MS = 1000;
const ROBOTS_FAILURE_TTL = 10_000;

export const isOverloaded = (status: number): boolean => status === 429 || status === 503;

/** Sends the requests of one visit's pages: bans, robots.txt, the cache, and then the host's pace. */
export class PageClient {
  readonly #visit: PageVisit;
  readonly #shared: PageTools;
  /** Nothing that is cached passes to another crawl, or outlives a change of settings. */
  readonly #partition: string;
  readonly #hosts = new Map<string, Promise<PageHost>>();
  readonly #origins = new Map<string, Origin>();

  constructor(visit: PageVisit, shared: PageTools) {
    this.#visit = visit;
    this.#shared = shared;
    this.#partition = `${visit.batch.crawlId} ${visit.batch.settingsVersion}`;
    this.#hosts.set(visit.batch.host, Promise.resolve(leasedHost(visit)));
  }

  async fetch(request: Subrequest, signal: AbortSignal): Promise<DecodedResult> {
    const host = await this.#hostOf(request.normalUrl);
    if ('failure' in host) return host;
    const failure = await this.#checkRobots(host, request.normalUrl, signal);
    if (failure) return { failure };
    const result = await this.#fetchCached(host, request, signal);
    if ('failure' in result) return result;
    // The browser follows a redirect as soon as it has it.
    const { clock } = this.#visit.tools;
    const waitMs = redirectWaitOf(result, clock.wall());
    if (waitMs > MAX_PAUSE_MS) {
      return refusal('redirect_wait', `It redirects with a Retry-After of over ${formatDuration(MAX_PAUSE_MS)}.`);
    }
    if (waitMs > 0) await clock.sleep(waitMs, signal);
    const isShown = ([name, value]: Header): boolean =>
      name.toLowerCase() !== 'set-cookie' || host.cookies.showsToScripts(value, request.url);
    return { ...result, headers: result.headers.filter(isShown) };
  }

  async #hostOf(url: string): Promise<PageHost | { failure: FetchFailure }> {
    const name = hostOf(url);
    const loading = this.#hosts.get(name) ?? otherHost(name, this.#visit, this.#shared);
    this.#hosts.set(name, loading);
    try {
      const host = await loading;
      if (host.access.banned) return refusal('banned', `${name} is banned; \`unban\` lifts that.`);
      if (host.access.closedUntil === null) return host;
      const until = new Date(host.access.closedUntil).toISOString();
      return refusal('host_closed', `${name} asked, by Retry-After, for no requests until ${until}.`);
    } catch (error) {
      if (error instanceof UnavailableError) return { failure: ABORTED };
      throw error;
    }
  }

  async #checkRobots(host: PageHost, url: string, signal: AbortSignal): Promise<FetchFailure | null> {
    const { batch, settings, lease, gate } = this.#visit;
    const name = originOf(url);
    const origin = this.#origins.get(name) ?? new Origin(name, host.access.origins[name], settings, lease.now());
    this.#origins.set(name, origin);
    if (origin.needsRobots(lease.now())) {
      const key = `robots ${this.#partitionOf(host)} ${name}`;
      await this.#shared.inFlight.run(key, () => this.#readRobots(origin, key, signal));
    }
    if (hostOf(url) === batch.host) gate.crawlDelay = Math.max(gate.crawlDelay, origin.crawlDelay);
    const problem = origin.rejectionOf(url) ?? (origin.robots ? null : origin.state.robotsProblem);
    if (problem) return refusal(problem.code, problem.message).failure;
    return origin.robots ? null : ABORTED;
  }

  async #readRobots(origin: Origin, key: string, signal: AbortSignal): Promise<void> {
    const { lease } = this.#visit;
    const { robotsFiles } = this.#shared;
    if (!origin.needsRobots(lease.now())) return;
    let file = robotsFiles.get(key);
    if (!file) {
      const get = async (url: string, waitMs: number): Promise<FetchResult> => {
        if (waitMs > 0) await this.#visit.tools.clock.sleep(waitMs, signal);
        const host = await this.#hostOf(url);
        const wantsBody = (status: number): boolean => status < 300;
        return 'failure' in host
          ? host
          : this.#send(host, { url, validators: null, maxSize: ROBOTS_MAX_SIZE, wantsBody, signal });
      };
      file = await fetchRobots(origin.name, get, MAX_PAUSE_MS);
      if ('failure' in file && file.failure.kind === 'aborted') return;
      robotsFiles.set(key, file, 'failure' in file ? { ttl: ROBOTS_FAILURE_TTL } : {});
    }
    if ('text' in file) origin.recordRobots(file.text, lease.now());
    else origin.recordRobotsFailure(file.failure, lease.now());
  }

  #fetchCached(host: PageHost, request: Subrequest, signal: AbortSignal): Promise<DecodedResult> {
    const { responses, inFlight } = this.#shared;
    const { maxSize } = this.#visit.settings;
    const { method, headers, body } = request;
    const [url, partition] = [request.url.href, this.#partitionOf(host)];
    const send = async (validators: Header[]): Promise<DecodedResult> => {
      const fromPage = { method, headers: [...headers, ...validators], body };
      const result = await this.#send(host, {
        url,
        validators: null,
        fromPage,
        maxSize,
        wantsBody: () => true,
        signal,
      });
      return 'failure' in result ? result : decodeResponse(result.capture, maxSize);
    };
    const fetch = (): Promise<DecodedResult> => {
      // For `Vary: Cookie`.
      const cookies: Header = ['Cookie', host.cookies.pairsFor(request.url).join('; ')];
      return responses.fetch(partition, { method, url, headers: [...headers, cookies] }, send);
    };
    return method === 'GET' ? inFlight.run(`${partition} ${url}`, fetch) : fetch();
  }

  /** What was fetched with credentials, or from a private address, is only for pages that could have fetched it. */
  #partitionOf({ access, isAnonymous }: PageHost): string {
    return `${this.#partition} ${access.trusted} ${isAnonymous}`;
  }

  /** Sends once more if the server had closed the idle connection, or asks for a short wait. */
  async #send(host: PageHost, options: PageRequestOptions): Promise<FetchResult> {
    let mayRepeat = false;
    const send = (): Promise<FetchResult> =>
      host.throttle.run(
        { connections: host.connections(), crawlDelay: this.#crawlDelayAt(options.url) },
        options.signal,
        async () => {
          const result = await host.send(options);
          mayRepeat = 'failure' in result && result.failure === STALE_CONNECTION;
          if ('failure' in result || !isOverloaded(result.capture.status)) return result;
          const retryAfter = retryAfterOf(result.capture.headers, this.#visit.tools.clock.wall());
          host.throttle.pause(retryAfter ?? DEFAULT_PAUSE_MS);
          host.slowDown?.(retryAfter);
          mayRepeat = options.fromPage?.method !== 'POST' && (retryAfter ?? 0) <= MAX_PAUSE_MS;
          return result;
        },
      );
    const result = await send();
    return mayRepeat ? send() : result;
  }

  #crawlDelayAt(url: string): number {
    const { batch, gate } = this.#visit;
    return hostOf(url) === batch.host ? gate.crawlDelay : (this.#origins.get(originOf(url))?.crawlDelay ?? 0);
  }
}

function refusal(code: string, message: string): { failure: FetchFailure } {
  return { failure: { kind: 'refused', code, message } };
}
