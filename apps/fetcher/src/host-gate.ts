import { isPrivateAddress } from '@crawlfleet/core/address';
import * as pacing from '@crawlfleet/core/pacing';
import { pause } from '@crawlfleet/core/patience';
import type { Settings } from '@crawlfleet/core/settings';
import type { Batch } from '@crawlfleet/store/leases/claim';

/** A host may stay closed for this long at most, whatever its Retry-After says. */
const LONGEST_CLOSURE_MS = 30 * 86_400_000;

/** One of the connections that a host is asked over. Each waits the delay after its own responses. */
export interface Connection {
  answeredAt: number | null;
}

/** Keeps one batch to its host's pace. Times are on the monotonic clock. */
export class HostGate {
  pace: pacing.Pace;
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
    this.pace = batch.pace ?? pacing.NEW_PACE;
    this.closedUntil = batch.closedUntil;
    this.#settings = settings;
    this.#stop = stop;
    this.#opensAt = performance.now() + batch.waitMs;
    this.#sliceEnd = this.#opensAt + pacing.SLICE_MS;
  }

  get delay(): number {
    return pacing.delayFor(this.#settings, this.pace, this.crawlDelay);
  }

  get connections(): number {
    return pacing.connectionsFor(this.#settings, this.pace, this.crawlDelay);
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
      await pause(Math.ceil(left), left > 500 ? this.#stop : undefined);
    }
  }

  ended(connection: Connection): void {
    connection.answeredAt = this.#lastAnswerAt = performance.now();
  }

  answered(status: number, responseMs: number, address: string | null): void {
    this.pace = pacing.afterAnswer(this.pace, responseMs, address !== null && isPrivateAddress(address));
    if (status !== 429 && status !== 503 && !this.#hasSlowed) this.pace = pacing.faster(this.pace);
  }

  /** After a 429 or 503. Returns false if the wait asked for is too long, and the host is closed instead. */
  slowDown(retryAfter: number | null, now: number): boolean {
    if (!this.#hasSlowed && retryAfter === null) this.pace = pacing.slower(this.pace);
    this.#hasSlowed = true;
    const isTooLong = retryAfter !== null && retryAfter > pacing.LONGEST_RETRY_AFTER_MS;
    if (isTooLong) this.closedUntil = now + Math.min(retryAfter, LONGEST_CLOSURE_MS);
    this.close(isTooLong ? 0 : (retryAfter ?? 0));
    return !isTooLong;
  }

  /** Ends the batch, and leaves the host alone for at least this long. */
  close(restMs = 0): void {
    this.#sliceEnd = 0;
    this.#heldUntil = Math.max(this.#heldUntil, performance.now() + restMs);
  }
}
