import {
  afterAnswer,
  connectionsFor,
  delayFor,
  faster,
  MAX_RETRY_AFTER_MS,
  NEW_PACE,
  SLICE_MS,
  slower,
  type Pace,
  type Settings,
} from '@crawlfleet/model';
import { sleep } from '@crawlfleet/runtime';
import type { Batch } from '@crawlfleet/store';
import { isPrivateAddress } from '@crawlfleet/url';

/** A host may stay closed for this long at most, whatever its Retry-After says. */
const MAX_CLOSURE_MS = 30 * 86_400_000;

/** One of the connections that a host is asked over. Each waits the delay after its own responses. */
export interface Connection {
  answeredAt: number | null;
}

/** Keeps one batch to its host's pace. Times are on the monotonic clock. */
export class HostGate {
  pace: Pace;
  crawlDelay = 0;
  /** On the database's clock. */
  closedUntil: number | null;
  readonly #settings: Settings;
  readonly #stop: AbortSignal;
  readonly #opensAt: number;
  #sliceEnd: number;
  #heldUntil = 0;
  #lastAnswerAt: number | null = null;
  #hasSlowed = false;

  constructor(batch: Batch, settings: Settings, stop: AbortSignal) {
    this.pace = batch.pace ?? NEW_PACE;
    this.closedUntil = batch.closedUntil;
    this.#settings = settings;
    this.#stop = stop;
    this.#opensAt = performance.now() + batch.waitMs;
    this.#sliceEnd = this.#opensAt + SLICE_MS;
  }

  get delay(): number {
    return delayFor(this.#settings, this.pace, this.crawlDelay);
  }

  get connections(): number {
    return connectionsFor(this.#settings, this.pace, this.crawlDelay);
  }

  /** When the next batch may start. */
  get readyAt(): number {
    return Math.max(this.#heldUntil, this.readyAtFor({ answeredAt: this.#lastAnswerAt }));
  }

  get isOpen(): boolean {
    return !this.#stop.aborted && performance.now() < this.#sliceEnd;
  }

  newConnection(): Connection {
    return { answeredAt: this.#lastAnswerAt };
  }

  readyAtFor({ answeredAt }: Connection): number {
    return answeredAt === null ? this.#opensAt : answeredAt + this.delay;
  }

  /** Waits for the connection's turn. False, at once, if that lies beyond this batch. */
  async turnOf(connection: Connection): Promise<boolean> {
    if (this.readyAtFor(connection) >= this.#sliceEnd) return false;
    await this.waitFor(connection);
    return this.isOpen;
  }

  async waitFor(connection: Connection): Promise<void> {
    // A timer may fire a little early.
    for (let left; !this.#stop.aborted && (left = this.readyAtFor(connection) - performance.now()) > 0;) {
      await sleep(Math.ceil(left), left > 500 ? this.#stop : undefined);
    }
  }

  ended(connection: Connection): void {
    connection.answeredAt = this.#lastAnswerAt = performance.now();
  }

  answered(status: number, responseMs: number, address: string | null): void {
    this.pace = afterAnswer(this.pace, responseMs, address !== null && isPrivateAddress(address));
    if (status !== 429 && status !== 503 && !this.#hasSlowed) this.pace = faster(this.pace);
  }

  /** After a 429 or 503. Returns false if the wait asked for is too long, and the host is closed instead. */
  slowDown(retryAfter: number | null, now: number): boolean {
    if (!this.#hasSlowed && retryAfter === null) this.pace = slower(this.pace);
    this.#hasSlowed = true;
    const isTooLong = retryAfter !== null && retryAfter > MAX_RETRY_AFTER_MS;
    if (isTooLong) this.closedUntil = now + Math.min(retryAfter, MAX_CLOSURE_MS);
    this.close(isTooLong ? 0 : (retryAfter ?? 0));
    return !isTooLong;
  }

  /** Ends the batch, and leaves the host alone for at least this long. */
  close(restMs = 0): void {
    this.#sliceEnd = 0;
    this.#heldUntil = Math.max(this.#heldUntil, performance.now() + restMs);
  }
}
