import type { AddressRequest, Batch } from '@crawlfleet/frontier';
import {
  ABORTED,
  HostCookies,
  STALE_CONNECTION,
  type FetchRequest,
  type FetchResult,
  type HttpClient,
} from '@crawlfleet/http';
import { NO_REQUESTS, type Meter, type RequestCounts, type Settings } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';
import { AddressLimit } from './address-limit.ts';
import type { Clock } from './clock.ts';
import type { Connection, HostGate } from './host-gate.ts';
import type { Lease } from './lease.ts';
import type { NetworkWatch } from './network-watch.ts';

/** What all of a fetcher's visits share. */
export interface Tools {
  client: HttpClient;
  network: NetworkWatch;
  meter: Meter;
  clock: Clock;
  /** Start no more requests. */
  stopping: AbortSignal;
  /** Drop the requests in flight. */
  aborting: AbortSignal;
  /** Counts a lease against its host's address, across the fleet. False if there is no room. */
  assignAddress: (request: AddressRequest) => Promise<boolean>;
  /** Runs a request within the fetcher's concurrency, and the crawl's. */
  inSlot(settings: Settings, request: () => Promise<FetchResult>): Promise<FetchResult>;
}

export type RequestOptions = Pick<
  FetchRequest,
  'url' | 'validators' | 'fromPage' | 'maxSize' | 'wantsBody' | 'keepsErrorBody'
> & {
  /** Drops the request, in place of the fetcher's `aborting`. */
  signal?: AbortSignal;
};

/** Sends one visit's requests while its lease lasts, and reports their timing to the gate and the network watch. */
export class Requester {
  readonly cookies: HostCookies;
  readonly addressLimit: AddressLimit;
  readonly counts: RequestCounts = { ...NO_REQUESTS };
  readonly #batch: Batch;
  readonly #settings: Settings;
  readonly #lease: Lease;
  readonly #gate: HostGate;
  readonly #tools: Tools;

  constructor(batch: Batch, settings: Settings, lease: Lease, gate: HostGate, tools: Tools) {
    this.cookies = new HostCookies(batch.cookies, batch.domainCookies, settings);
    this.#batch = batch;
    this.#settings = settings;
    this.#lease = lease;
    this.#gate = gate;
    this.#tools = tools;
    this.addressLimit = new AddressLimit(batch, settings, tools);
  }

  /** If the server had closed the idle connection, sends once more after the host's delay. That costs no attempt. */
  async send(connection: Connection, options: RequestOptions, mayStart: () => boolean): Promise<FetchResult> {
    const result = await this.sendOnce(connection, options, mayStart);
    if (!('failure' in result) || result.failure !== STALE_CONNECTION) return result;
    return (await this.#gate.waitForTurn(connection))
      ? this.sendOnce(connection, options, mayStart)
      : { failure: ABORTED };
  }

  /** A request that was not made, or that failed while this machine's network was down, counts as aborted. */
  async sendOnce(connection: Connection, options: RequestOptions, mayStart: () => boolean): Promise<FetchResult> {
    const { client, network, meter, clock, stopping, aborting } = this.#tools;
    const { host, trusted, seedOrigins } = this.#batch;
    const settings = this.#settings;
    // robots.txt may redirect to another host, which gets none of this one's cookies, headers or trust.
    const isOwnHost = hostOf(options.url) === host;
    let startedAt = 0;
    const result = await this.#tools.inSlot(settings, async () => {
      // Checked here, since the wait for a slot may have been long.
      if (!mayStart() || !this.#lease.covers(settings.timeout)) return { failure: ABORTED };
      startedAt = clock.monotonic();
      const failure = await this.addressLimit.enter(options.url);
      if (failure) {
        if (failure.kind !== 'aborted') this.#gate.recordRequestEnd(connection);
        return { failure };
      }
      // A slow lookup must not cost the request its turn, or the next batch could lose it in the same way.
      if (!(await this.#lease.extendToCover(settings.timeout)) || stopping.aborted) return { failure: ABORTED };
      startedAt = clock.monotonic();
      const { version } = this.cookies;
      const fetched = await client.fetch({
        ...options,
        settings,
        signal: options.signal ?? aborting,
        trusted: trusted && isOwnHost,
        seedOrigins: isOwnHost ? seedOrigins : [],
        cookies: isOwnHost ? this.cookies : null,
      });
      this.#gate.recordRequestEnd(connection);
      // Another connection may have been first to bring the cookie that this response sets.
      return 'capture' in fetched ? { ...fetched, cookiesChanged: this.cookies.version !== version } : fetched;
    });
    if ('failure' in result) {
      const { failure } = result;
      if (await network.isToBlameFor(failure, startedAt)) return { failure: ABORTED };
      if (failure.kind !== 'aborted' && failure.kind !== 'refused' && failure !== STALE_CONNECTION)
        this.counts.unanswered += 1;
      return result;
    }
    const { status, address, body } = result.capture;
    const responseMs = clock.monotonic() - startedAt;
    meter.fetched(responseMs / 1000, body.length);
    this.#countResponse(options.url, status, responseMs);
    if (!isOwnHost) return result;
    network.recordResponse(options.url, address);
    this.#gate.recordResponse(status, responseMs, address);
    return result;
  }

  #countResponse(url: string, status: number, responseMs: number): void {
    this.counts.responses += 1;
    this.counts.responseMs += responseMs;
    if (status >= 500) this.counts.http5xx += 1;
    else if (status >= 400 && !(status === 404 && url.endsWith('/robots.txt'))) this.counts.http4xx += 1;
  }
}
