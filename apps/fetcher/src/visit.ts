import type { Batch, BatchUrl, Release } from '@crawlfleet/frontier';
import {
  ABORTED,
  fetchRobots,
  redirectWaitOf,
  retryAfterOf,
  ROBOTS_MAX_SIZE,
  type FetchResult,
  type RobotsFile,
} from '@crawlfleet/http';
import {
  formatDuration,
  KINDS,
  MAX_SITEMAP_BYTES,
  type Capture,
  type Fetched,
  type Outcome,
  type Problem,
  type Settings,
} from '@crawlfleet/model';
import {
  classifyResponse,
  MAX_RETRY_AFTER_MS,
  retryLane,
  retryOf,
  trapOf,
  wantsBody,
  type ResponseClass,
  type Retry,
} from '@crawlfleet/rules';
import { originOf } from '@crawlfleet/url';
import { hostRejectionOf, releaseOf, type BatchResult } from './batch.ts';
import { HostGate, type Connection } from './host-gate.ts';
import { speaksHttps, speaksNoHttp, withHttps } from './https-fallback.ts';
import type { Lease } from './lease.ts';
import { Origin, type Rejection } from './origin.ts';
import { Requester, type RequestOptions, type Tools } from './requester.ts';

const MAX_BATCH_BYTES = 4 << 20;
const BATCH_SIZE = { min: 4, max: 256 };
/** Only the first is parsed. An archive needs the others to answer as the site did. */
const STORED_STATES = new Set<Fetched['state']>(['done', 'redirected', 'failed']);

function tooLongWait({ status }: Capture): Problem {
  const message = `The server answered ${status} and asked for a wait of over ${formatDuration(MAX_RETRY_AFTER_MS)}.`;
  return { code: `http_${status}`, message };
}

/** One batch at one host: robots.txt first, then its URLs until the time slice ends. */
export class Visit {
  readonly #batch: Batch;
  readonly #settings: Settings;
  readonly #lease: Lease;
  readonly #tools: Tools;
  readonly #gate: HostGate;
  readonly #requester: Requester;
  readonly #origins = new Map<string, Origin>();
  readonly #outcomes: Fetched[] = [];
  readonly #retries: Retry[] = [];
  readonly #captures = new Map<Outcome, Capture>();
  #bytes = 0;

  constructor(batch: Batch, settings: Settings, lease: Lease, tools: Tools) {
    this.#batch = batch;
    this.#settings = settings;
    this.#lease = lease;
    this.#tools = tools;
    this.#gate = new HostGate(batch, settings, tools.clock, tools.stopping);
    this.#requester = new Requester(batch, settings, lease, this.#gate, tools);
  }

  /** How many requests it will have in flight, on average. */
  get weight(): number {
    const { delay, connections, pace } = this.#gate;
    const responseMs = pace.responseMs ?? 100;
    const busyShare = delay === 0 ? 1 : Math.max(responseMs / (responseMs + delay), 1 / 16);
    return Math.min(connections, Math.max(this.#batch.urls.length, 1)) * busyShare;
  }

  async run(): Promise<BatchResult> {
    const wanted = this.#batch.urls.filter((url) => !this.#settleIfRejected(url, this.#hostRejectionOf(url)));
    const toRead = wanted.filter((url) => !this.#movesToHttps(url));
    for (const origin of new Set(toRead.map((url) => this.#originOf(url)))) {
      const hasSchemeless = toRead.some((url) => url.schemeless && this.#originOf(url) === origin);
      await this.#readRobots(origin, hasSchemeless && !origin.state.hasServedPage);
    }
    const waiting = wanted.filter((url) => !this.#settleIfMoved(url) && this.#checkRobots(url)).reverse();
    const connections = Math.min(this.#gate.connections, waiting.length);
    await Promise.all(Array.from({ length: connections }, () => this.#work(this.#gate.newConnection(), waiting)));
    return { release: this.#release(), captures: this.#captures };
  }

  #originOf({ url }: Pick<BatchUrl, 'url'>): Origin {
    const name = originOf(url);
    let origin = this.#origins.get(name);
    if (!origin) {
      origin = new Origin(name, this.#batch.origins[name], this.#settings, this.#lease.now());
      this.#origins.set(name, origin);
      this.#gate.crawlDelay = Math.max(this.#gate.crawlDelay, origin.crawlDelay);
    }
    return origin;
  }

  #hostRejectionOf(url: BatchUrl): Rejection | null {
    const { host, banned, traps } = this.#batch;
    const trap = banned ? null : trapOf(url, traps);
    if (trap === null) return hostRejectionOf(this.#batch, this.#gate);
    const message = `URLs like ${trap} kept giving near-identical pages, and only such pages link to this one; \`unban ${host}\` lifts that.`;
    return { state: 'blocked', code: 'trap', message, trap };
  }

  #settleIfRejected(url: BatchUrl, rejection: Rejection | null): boolean {
    if (rejection)
      this.#settle(url, url.attempts, {
        state: rejection.state,
        problem: { code: rejection.code, message: rejection.message },
      }).trap = rejection.trap;
    return rejection !== null;
  }

  #movesToHttps(url: BatchUrl): boolean {
    return url.schemeless === true && this.#originOf(url).isHttpsOnly(this.#lease.now());
  }

  #settleIfMoved(url: BatchUrl): boolean {
    if (!this.#movesToHttps(url)) return false;
    this.#settle(url, url.attempts, { state: 'redirected' }).location = withHttps(url.url);
    return true;
  }

  /** Whether robots.txt lets a URL be fetched now. A forbidden URL is settled, and one without rules yet is postponed. */
  #checkRobots(url: BatchUrl): boolean {
    const origin = this.#originOf(url);
    if (origin.needsRobots(this.#lease.now()) || this.#settleIfRejected(url, origin.rejectionOf(url.url))) return false;
    const { robotsDueAt: dueAt, robotsFailures, robotsProblem } = origin.state;
    if (origin.robots) return true;
    const error = `${robotsProblem?.code}: ${robotsProblem?.message}`;
    const lane = retryLane(robotsFailures >= this.#settings.retries, url.isFree);
    this.#retries.push({ urlId: url.id, attempts: url.attempts, dueAt, lane, error });
    return false;
  }

  async #readRobots(origin: Origin, mayTryHttps: boolean): Promise<void> {
    const connection = this.#gate.newConnection();
    if (!origin.needsRobots(this.#lease.now()) || !(await this.#gate.waitForTurn(connection))) return;
    const { file, first } = await this.#requestRobots(connection, origin.name);
    if (mayTryHttps && speaksNoHttp(origin.name, first)) {
      const secure = await this.#requestRobots(connection, withHttps(origin.name));
      if ('failure' in secure.first && secure.first.failure.kind === 'aborted') return this.#gate.close();
      if (speaksHttps(origin.name, secure.first, origin.isOnLastTry)) {
        origin.recordHttpsOnly(this.#lease.now());
        return this.#recordRobots(this.#originOf({ url: `${withHttps(origin.name)}/` }), secure.file);
      }
    }
    this.#recordRobots(origin, file);
  }

  /** `first` is the origin's own answer, before any redirect. */
  async #requestRobots(connection: Connection, origin: string): Promise<{ file: RobotsFile; first: FetchResult }> {
    let first: FetchResult | undefined;
    // Finish robots.txt's redirects in this batch, extending the lease: the next batch would restart them.
    const file = await fetchRobots(origin, async (url, retryAfter) => {
      const waitMs = Math.max(this.#gate.readyAtFor(connection) - this.#tools.clock.monotonic(), retryAfter);
      if (!(await this.#lease.extendToCover(waitMs + this.#settings.timeout))) return { failure: ABORTED };
      if (retryAfter > 0) await this.#tools.clock.sleep(retryAfter, this.#tools.stopping);
      await this.#gate.waitUntilReady(connection);
      const options = { url, validators: null, maxSize: ROBOTS_MAX_SIZE, wantsBody: (status: number) => status < 300 };
      const result = await this.#requester.send(connection, options, () => !this.#tools.stopping.aborted);
      first ??= result;
      return result;
    });
    return { file, first: first ?? { failure: ABORTED } };
  }

  #recordRobots(origin: Origin, file: RobotsFile): void {
    if ('text' in file) origin.recordRobots(file.text, this.#lease.now());
    else if (file.failure.kind === 'aborted') this.#gate.close();
    else {
      origin.recordRobotsFailure(file.failure, this.#lease.now());
      if (file.retryAfter !== null) this.#gate.slowDown(file.retryAfter, this.#lease.now());
    }
    this.#gate.crawlDelay = Math.max(this.#gate.crawlDelay, origin.crawlDelay);
  }

  async #work(connection: Connection, waiting: BatchUrl[]): Promise<void> {
    while (waiting.length > 0 && (await this.#gate.waitForTurn(connection))) {
      const url = waiting.pop();
      if (url && !this.#settleIfRejected(url, this.#originOf(url).state.breaker)) await this.#fetch(connection, url);
    }
  }

  async #fetch(connection: Connection, url: BatchUrl): Promise<void> {
    const settings = this.#settings;
    const origin = this.#originOf(url);
    const startedAt = this.#tools.clock.monotonic();
    const options: RequestOptions = {
      url: url.url,
      validators: url.validators,
      maxSize: url.kind === 'sitemap' ? MAX_SITEMAP_BYTES : settings.maxSize,
      wantsBody: (status, headers) => wantsBody(url, settings, status, headers),
      keepsErrorBody: KINDS[url.kind].isStored,
    };
    const result = await this.#requester.send(connection, options, () => this.#gate.isOpen);
    if ('failure' in result) {
      const { kind, code, message } = result.failure;
      if (kind === 'aborted') return this.#gate.close();
      const pauseMs = kind === 'unreachable' ? origin.recordFailure(startedAt, this.#tools.clock.monotonic()) : 0;
      if (pauseMs > 0) this.#gate.close(pauseMs);
      const isTransient = kind === 'unreachable' || kind === 'transient';
      return this.#retryOrSettle(url, {
        state: kind === 'refused' ? 'blocked' : 'failed',
        problem: { code, message },
        isTransient,
      });
    }
    const { capture, cookiesChanged } = result;
    const responseClass = classifyResponse(url, settings, capture, cookiesChanged);
    const challenge = responseClass.state === 'blocked' ? responseClass.problem : undefined;
    origin.recordResponse(capture.status, this.#lease.now(), challenge);
    const isOverloaded = capture.status === 429 || capture.status === 503;
    if (
      isOverloaded &&
      !this.#gate.slowDown(retryAfterOf(capture.headers, this.#tools.clock.wall()), this.#lease.now()) &&
      !challenge
    ) {
      responseClass.isTransient = false;
      responseClass.problem = tooLongWait(capture);
    }
    const isRedirect = responseClass.state === 'redirected';
    this.#retryOrSettle(url, isRedirect ? this.#withRedirectWait(responseClass, capture) : responseClass, capture);
  }

  /** A redirect's Retry-After is for its target, on whichever host, and not for this host's other URLs. */
  #withRedirectWait(redirect: ResponseClass, capture: Capture): ResponseClass {
    const waitMs = redirectWaitOf(capture, this.#tools.clock.wall());
    if (waitMs === 0) return redirect;
    if (waitMs > MAX_RETRY_AFTER_MS) return { ...redirect, state: 'failed', problem: tooLongWait(capture) };
    // A waiting room sends visitors back to a known URL, which is asked for again as soon as the host allows.
    if (redirect.answer?.setCookie || redirect.answer?.location === capture.url) this.#gate.close(waitMs);
    return { ...redirect, followAt: this.#lease.now() + waitMs };
  }

  #retryOrSettle(url: BatchUrl, { isTransient, ...responseClass }: ResponseClass, capture?: Capture): void {
    const retry = retryOf(url, { isTransient, ...responseClass }, this.#settings, this.#lease.now());
    if (retry) return void this.#retries.push(retry);
    const outcome = this.#settle(url, url.attempts + 1, responseClass);
    if (!capture || !KINDS[url.kind].isStored || !STORED_STATES.has(outcome.state)) return;
    this.#captures.set(outcome, capture);
    this.#bytes += capture.body.length;
    if (this.#bytes >= MAX_BATCH_BYTES) this.#gate.close();
  }

  #settle(url: BatchUrl, attempts: number, responseClass: ResponseClass): Fetched {
    const { id: urlId, kind, revisit, cash } = url;
    const sitemaps = KINDS[kind].isDocument ? this.#origins.get(originOf(url.url))?.takeSitemaps() : undefined;
    const outcome = {
      urlId,
      url: url.url,
      kind,
      attempts,
      revisit,
      cash: cash ?? undefined,
      sitemaps,
      ...responseClass,
    };
    this.#outcomes.push(outcome);
    this.#tools.meter.settled(outcome.state, outcome.problem?.code ?? '');
    return outcome;
  }

  #release(): Release {
    const { urls, batchSize } = this.#batch;
    const handled = this.#outcomes.length + this.#retries.length;
    const { isFull } = this.#requester.addressLimit;
    // The next batch should be a little more than fits in a time slice.
    const nextBatchSize =
      handled < urls.length && !isFull ? Math.ceil(1.5 * handled) : Math.max(batchSize, 2 * handled);
    const origins = [...this.#origins.values()].filter(({ hasChanged }) => hasChanged);
    return {
      ...releaseOf(this.#batch, this.#gate, this.#requester),
      outcomes: this.#outcomes,
      retries: this.#retries,
      batchSize: Math.min(Math.max(nextBatchSize, BATCH_SIZE.min), BATCH_SIZE.max),
      origins: Object.fromEntries(origins.map(({ name, state }) => [name, state])),
      wasEmpty: urls.length === 0,
    };
  }
}
