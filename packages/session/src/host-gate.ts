import type { FetchResult } from '@crawlfleet/http';
import type { Settings } from '@crawlfleet/model';
import {
  afterAnswer,
  connectionsFor,
  delayFor,
  faster,
  isOverloaded,
  MAX_RETRY_AFTER_MS,
  NEW_PACE,
  SLICE_MS,
  slower,
  type Pace,
} from '@crawlfleet/rules';
import { isPrivateAddress } from '@crawlfleet/url';
import pLimit from 'p-limit';
import type { Clock } from './clock.ts';
import type { Host } from './types.ts';

/** A host may stay closed for this long at most, whatever its Retry-After says. */
const MAX_CLOSURE_MS = 30 * 86_400_000;

/** One of the parallel connections to a host. Each waits the delay after its own last request has ended. */
export interface Connection {
  lastRequestEnd: number | null;
}

/** A host's pace, and a leased batch's turns and time slice. Times are on the monotonic clock. */
export class HostGate {
  pace: Pace;
  crawlDelay = 0;
  /** Until when a very long Retry-After has closed the host, on the database's clock. */
  closedUntil: number | null;
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #stop: AbortSignal;
  readonly #opensAt: number;
  readonly #minDelayMs: number;
  readonly #limit = pLimit(1);
  readonly #idle: Connection[] = [];
  #sliceEnd: number;
  #pausedUntil = 0;
  #lastRequestEnd: number | null = null;
  #hasSlowed = false;

  constructor(host: Host, settings: Settings, clock: Clock, stop: AbortSignal) {
    this.pace = host.pace ?? NEW_PACE;
    this.closedUntil = host.closedUntil;
    this.#settings = settings;
    this.#clock = clock;
    this.#stop = stop;
    this.#minDelayMs = host.minDelayMs ?? 0;
    this.#opensAt = this.#clock.monotonic() + (host.waitMs ?? 0);
    this.#sliceEnd = this.#opensAt + SLICE_MS;
  }

  get delay(): number {
    return Math.max(delayFor(this.#settings, this.pace, this.crawlDelay), this.#minDelayMs);
  }

  get hasSent(): boolean {
    return this.#lastRequestEnd !== null;
  }

  get connections(): number {
    return connectionsFor(this.#settings, this.pace, this.crawlDelay);
  }

  /** When the next batch may start. */
  get readyAt(): number {
    return Math.max(this.#pausedUntil, this.readyAtFor({ lastRequestEnd: this.#lastRequestEnd }));
  }

  /** The same, if the crawl had no delay of its own. */
  get askedUntil(): number {
    const asked = Math.max(this.pace.slowdownMs, this.crawlDelay);
    return Math.max(this.#pausedUntil, this.#lastRequestEnd === null ? this.#opensAt : this.#lastRequestEnd + asked);
  }

  /** It has asked to be left alone for now. */
  get isPaused(): boolean {
    return this.closedUntil !== null || this.#pausedUntil > this.#clock.monotonic();
  }

  get isOpen(): boolean {
    return !this.#stop.aborted && this.#clock.monotonic() < this.#sliceEnd;
  }

  /** Runs a request once one of the host's connections is free. */
  onConnection(request: (connection: Connection) => Promise<FetchResult>): Promise<FetchResult> {
    if (this.#limit.concurrency !== this.connections) this.#limit.concurrency = this.connections;
    return this.#limit(async () => {
      const idle = this.#idle.shift();
      const connection = idle && this.connections > 1 ? idle : this.newConnection();
      const result = await request(connection);
      this.#idle.push(connection);
      return result;
    });
  }

  newConnection(): Connection {
    return { lastRequestEnd: this.#lastRequestEnd };
  }

  readyAtFor({ lastRequestEnd }: Connection): number {
    return lastRequestEnd === null ? this.#opensAt : lastRequestEnd + this.delay;
  }

  /** Waits for the connection's turn. Returns false, without waiting, if the batch's time slice ends before it. */
  async waitForTurn(connection: Connection): Promise<boolean> {
    if (this.readyAtFor(connection) >= this.#sliceEnd) return false;
    await this.waitUntilReady(connection);
    return this.isOpen;
  }

  async waitUntilReady(connection: Connection): Promise<void> {
    // A timer may fire a little early.
    for (let left; !this.#stop.aborted && (left = this.readyAtFor(connection) - this.#clock.monotonic()) > 0;) {
      // Listening for the signal costs more than it saves on a short wait.
      await this.#clock.sleep(Math.ceil(left), left > 500 ? this.#stop : undefined);
    }
  }

  recordRequestEnd(connection: Connection): void {
    connection.lastRequestEnd = this.#lastRequestEnd = this.#clock.monotonic();
  }

  recordResponse(status: number, responseMs: number, address: string | null): void {
    this.pace = afterAnswer(this.pace, responseMs, address !== null && isPrivateAddress(address));
    if (!isOverloaded(status) && !this.#hasSlowed) this.pace = faster(this.pace);
  }

  /** Ends the batch after a 429 or 503. A wait that is too long closes the host. */
  slowDown(retryAfter: number | null, now: number): void {
    if (!this.#hasSlowed && retryAfter === null) this.pace = slower(this.pace);
    this.#hasSlowed = true;
    const isTooLong = retryAfter !== null && retryAfter > MAX_RETRY_AFTER_MS;
    if (isTooLong) this.closedUntil = now + Math.min(retryAfter, MAX_CLOSURE_MS);
    this.close(isTooLong ? 0 : (retryAfter ?? 0));
  }

  /** Ends the batch, and leaves the host alone for at least this long. */
  close(pauseMs = 0): void {
    this.#sliceEnd = 0;
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.monotonic() + pauseMs);
  }
}
