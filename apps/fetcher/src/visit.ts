import type { BatchUrl, Release } from '@crawlfleet/frontier';
import { KINDS, MAX_SITEMAP_BYTES, maxSizeOf, type Capture, type Fetched, type Outcome } from '@crawlfleet/model';
import {
  classifyFailure,
  classifyResponse,
  messageFor,
  responseTo,
  retryLane,
  retryOf,
  signOutRejection,
  signsInAt,
  symptomFor,
  symptomOfFailure,
  symptomOfResponse,
  trapOf,
  waitingRoomMs,
  wantsBody,
  withRetryAfter,
  type Origin,
  type Rejection,
  type ResponseClass,
  type Retry,
  type Symptom,
} from '@crawlfleet/rules';
import { HostSession, withHttps } from '@crawlfleet/session';
import { originOf, withoutRequestTag } from '@crawlfleet/url';
import { releaseOf, type BatchResult } from './batch.ts';
import { FaultFinder } from './fault-finder.ts';
import type { Lease } from './lease.ts';
import { LinkFollower } from './link-follower.ts';

const MAX_BATCH_BYTES = 4 << 20;
const BATCH_SIZE = { min: 4, max: 256 };
/** Only the first is parsed. An archive needs the others to answer as the site did. */
const STORED_STATES = new Set<Fetched['state']>(['done', 'redirected', 'failed']);

/** One batch at one host: robots.txt first, then its URLs, and perhaps their links, until the time slice ends. */
export class Visit {
  readonly #lease: Lease;
  readonly #session: HostSession;
  readonly #faults: FaultFinder;
  readonly #outcomes: Fetched[] = [];
  readonly #retries: Retry[] = [];
  readonly #captures = new Map<Outcome, Capture>();
  #sender: Pick<HostSession, 'send'>;
  #bytes = 0;

  constructor(lease: Lease) {
    this.#lease = lease;
    this.#session = new HostSession(lease.batch, lease.settings, lease.tools, lease);
    this.#sender = this.#session;
    this.#faults = new FaultFinder(lease, this.#session);
  }

  /** How many requests it will have in flight, on average. */
  get weight(): number {
    const { delay, connections, pace } = this.#session.gate;
    const responseMs = pace.responseMs ?? 100;
    const busyShare = delay === 0 ? 1 : Math.max(responseMs / (responseMs + delay), 1 / 16);
    return Math.min(connections, Math.max(this.#lease.batch.urls.length, 1)) * busyShare;
  }

  async run(): Promise<BatchResult> {
    const session = this.#session;
    const allowed = this.#lease.batch.urls.filter((url) => {
      const rejection = this.#rejectionOf(url);
      if (rejection) this.#reject(url, rejection);
      return !rejection;
    });
    const well = new Set<Origin>();
    for (const origin of new Set(allowed.map(({ url }) => session.originOf(url)))) {
      if (await this.#faults.isWell(origin)) well.add(origin);
    }
    const wanted = allowed.filter(({ url }) => well.has(session.originOf(url)));
    // Before any URL, since robots.txt decides how many connections there are, and whether a seed moves to HTTPS.
    const toRead = wanted.filter((url) => !this.#movesToHttps(url));
    for (const origin of new Set(toRead.map(({ url }) => session.originOf(url)))) {
      const hasSchemeless = toRead.some(({ url, schemeless }) => schemeless && session.originOf(url) === origin);
      await session.readRobots(origin, { mayTryHttps: hasSchemeless && !origin.state.hasServedPage });
    }
    const { batch, settings } = this.#lease;
    if (signsInAt(batch.host, settings)) {
      const { Login } = await import('./login/login.ts');
      this.#sender = new Login(settings.login!, this.#lease, session);
    }
    const follower = wanted.length > 0 ? LinkFollower.for(this.#lease) : undefined;
    for (let level = wanted; level.length > 0;) {
      const outcomes = await this.#fetchAll(level);
      level = follower && session.gate.isOpen ? await follower.next(level, outcomes, this.#captures) : [];
      allowed.push(...level);
    }
    follower?.end();
    await this.#faults.finish([...well]);
    const stall = this.#faults.stall(allowed);
    if (stall && !stall.isWholeHost) for (const url of allowed) this.#faults.postpone(url);
    return { release: { ...this.#release(), stall, followed: follower?.followed }, captures: this.#captures };
  }

  /** Gives the outcomes that are settled by the end. */
  async #fetchAll(urls: BatchUrl[]): Promise<Fetched[]> {
    const [waiting, earlier] = [urls.values(), this.#outcomes.length];
    const work = async (): Promise<void> => {
      for (const url of waiting) await this.#fetch(url);
    };
    await Promise.all(Array.from({ length: Math.min(this.#session.gate.connections, urls.length) }, work));
    return this.#outcomes.slice(earlier);
  }

  #rejectionOf(url: BatchUrl): Rejection | null {
    const { host, banned, traps } = this.#lease.batch;
    const trap = banned ? null : trapOf(url, traps);
    if (trap === null) return this.#session.rejection;
    const message = `URLs like ${trap} kept giving near-identical pages, and only such pages link to this one; \`unban ${host}\` lifts that.`;
    return { state: 'blocked', code: 'trap', message, trap };
  }

  #movesToHttps({ url, schemeless }: BatchUrl): boolean {
    return schemeless === true && this.#session.originOf(url).isHttpsOnly(this.#session.now());
  }

  /** A URL that gets no turn in the time slice stays in the frontier as it is. */
  async #fetch(url: BatchUrl): Promise<void> {
    const [session, { settings, tools }] = [this.#session, this.#lease];
    if (this.#movesToHttps(url)) {
      this.#settle(url, url.attempts, { state: 'redirected' }).location = withHttps(url.url);
      return;
    }
    const { seedOrigins } = this.#lease.batch;
    const { request } = url;
    const [target, fromPage] = [withoutRequestTag(url.url), messageFor(request)];
    const signsOut = signOutRejection({ ...url, url: target }, settings, {
      seedOrigins,
      hasCookies: () => !session.cookies.isEmpty,
    });
    if (signsOut) return this.#reject(url, signsOut);
    const { health } = session.originOf(url.url);
    const observe = (symptom: Symptom, response: ResponseClass, capture?: Capture): void => {
      const isLast = retryOf(url, response, settings, 0) === null;
      this.#faults.observe(url, health, symptomFor(request, symptom, response), isLast, () =>
        this.#retryOrSettle(url, response, capture),
      );
    };
    const result = await this.#sender.send({
      url: target,
      fromPage,
      validators: url.validators,
      maxSize: url.kind === 'sitemap' ? MAX_SITEMAP_BYTES : (headers) => maxSizeOf(settings, { url: target, headers }),
      wantsBody: (status, headers) => wantsBody(url, settings, { url: target, status, headers }),
      keepsErrorBody: KINDS[url.kind].isStored,
    });
    if ('failure' in result) {
      if (result.rejection) this.#reject(url, result.rejection);
      else if (result.failure.kind !== 'aborted' || result.failure.wasSent)
        observe(symptomOfFailure(result.failure), classifyFailure(result.failure));
      return;
    }
    const [{ capture, cookiesChanged }, now] = [result, session.now()];
    const response = withRetryAfter(
      responseTo(request, target, classifyResponse(url, settings, capture, cookiesChanged)),
      capture,
      now,
      tools.clock.wall(),
    );
    if (request?.method) Object.assign(capture, { method: request.method, requestBody: fromPage?.body });
    const pauseMs = waitingRoomMs(capture.url, response, now);
    if (pauseMs > 0) session.gate.close(pauseMs);
    observe(symptomOfResponse(url.url, response, this.#faults.hasCredentials), response, capture);
  }

  #reject(url: BatchUrl, { state, code, message, trap, postponed }: Rejection): void {
    const { id: urlId, attempts } = url;
    if (postponed) {
      const lane = retryLane(postponed.isLast, url.isFree);
      this.#retries.push({ urlId, attempts, dueAt: postponed.dueAt, lane, error: `${code}: ${message}` });
    } else this.#settle(url, attempts, { state, problem: { code, message } }).trap = trap;
  }

  #retryOrSettle(url: BatchUrl, { isTransient, ...responseClass }: ResponseClass, capture?: Capture): void {
    const retry = retryOf(url, { isTransient, ...responseClass }, this.#lease.settings, this.#session.now());
    if (retry) return void this.#retries.push(retry);
    const outcome = this.#settle(url, url.attempts + 1, responseClass);
    if (!capture || !KINDS[url.kind].isStored || !STORED_STATES.has(outcome.state)) return;
    this.#captures.set(outcome, capture);
    this.#bytes += capture.body.length + (capture.requestBody?.length ?? 0);
    if (this.#bytes >= MAX_BATCH_BYTES) this.#session.gate.close();
  }

  #settle(url: BatchUrl, attempts: number, responseClass: ResponseClass): Fetched {
    const { id: urlId, kind, revisit, cash } = url;
    const sitemaps = KINDS[kind].isDocument ? this.#session.origins.get(originOf(url.url))?.takeSitemaps() : undefined;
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
    this.#lease.tools.meter.settled(outcome.state, outcome.problem?.code ?? '');
    return outcome;
  }

  #release(): Release {
    const { urls, batchSize } = this.#lease.batch;
    const { spared } = this.#faults;
    const retries = [...this.#retries.filter(({ urlId }) => !spared.has(urlId)), ...spared.values()];
    const handled = this.#outcomes.length + retries.length;
    // The next batch should be a little more than fits in a time slice.
    const nextBatchSize =
      handled < urls.length && !this.#lease.isAddressFull ? Math.ceil(1.5 * handled) : Math.max(batchSize, 2 * handled);
    const origins = [...this.#session.origins.values()].filter(({ hasChanged }) => hasChanged);
    return {
      ...releaseOf(this.#lease, this.#session),
      outcomes: this.#outcomes,
      retries,
      batchSize: Math.min(Math.max(nextBatchSize, BATCH_SIZE.min), BATCH_SIZE.max),
      origins: Object.fromEntries(origins.map(({ name, state }) => [name, state])),
      wasEmpty: urls.length === 0,
    };
  }
}
