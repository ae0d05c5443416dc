import type { Batch } from '@crawlfleet/frontier';
import { LEASE_MARGIN_MS, SLICE_MS } from '@crawlfleet/rules';
import type { Clock } from './clock.ts';

/** A reading of both clocks. Either can miss time that has passed, so a lease goes by the one that shows more. */
export interface Moment {
  monotonic: number;
  wall: number;
}

export const momentOn = (clock: Clock): Moment => ({ monotonic: clock.monotonic(), wall: clock.wall() });

/** A lease as its owner sees it. Time counts from before the claim was sent, so it never overstates what is left. */
export class Lease {
  readonly #clock: Clock;
  readonly #databaseOffset: number;
  readonly #renew: (leaseMs: number) => Promise<boolean>;
  #since: Moment;
  #lengthMs: number;

  constructor(batch: Batch, clock: Clock, askedAt: Moment, renew: (leaseMs: number) => Promise<boolean>) {
    this.#clock = clock;
    this.#databaseOffset = batch.now - this.#clock.monotonic();
    this.#since = askedAt;
    this.#lengthMs = batch.leaseMs;
    this.#renew = renew;
  }

  /** The database's time, in milliseconds since 1970. */
  now(): number {
    return this.#databaseOffset + this.#clock.monotonic();
  }

  /** Whether a request that takes this long would end within the lease. */
  covers(ms: number): boolean {
    const elapsed = Math.max(this.#clock.monotonic() - this.#since.monotonic, this.#clock.wall() - this.#since.wall);
    return elapsed + ms + LEASE_MARGIN_MS / 2 <= this.#lengthMs;
  }

  async extendToCover(ms: number): Promise<boolean> {
    if (this.covers(ms)) return true;
    const [since, lengthMs] = [momentOn(this.#clock), ms + SLICE_MS + LEASE_MARGIN_MS];
    if (!(await this.#renew(lengthMs))) return false;
    [this.#since, this.#lengthMs] = [since, lengthMs];
    return true;
  }
}
