import { LEASE_MARGIN_MS, SLICE_MS } from '@crawlfleet/model';
import type { Batch } from '@crawlfleet/store';

/** Both clocks, since the monotonic one stands still while a laptop sleeps and the other may be set back. */
export interface Moment {
  monotonic: number;
  wall: number;
}

export const moment = (): Moment => ({ monotonic: performance.now(), wall: Date.now() });

/** A lease as its owner sees it. Time counts from before the claim was sent, so it never overstates what is left. */
export class Lease {
  readonly #databaseOffset: number;
  readonly #renew: (leaseMs: number) => Promise<boolean>;
  #since: Moment;
  #lengthMs: number;

  constructor(batch: Batch, askedAt: Moment, renew: (leaseMs: number) => Promise<boolean>) {
    this.#databaseOffset = batch.now - performance.now();
    this.#since = askedAt;
    this.#lengthMs = batch.leaseMs;
    this.#renew = renew;
  }

  /** The database's time, in milliseconds since 1970. */
  now(): number {
    return this.#databaseOffset + performance.now();
  }

  /** Whether a request that takes this long would end within the lease. */
  covers(ms: number): boolean {
    const elapsed = Math.max(performance.now() - this.#since.monotonic, Date.now() - this.#since.wall);
    return elapsed + ms + LEASE_MARGIN_MS / 2 <= this.#lengthMs;
  }

  async extendToCover(ms: number): Promise<boolean> {
    if (this.covers(ms)) return true;
    const [since, lengthMs] = [moment(), ms + SLICE_MS + LEASE_MARGIN_MS];
    if (!(await this.#renew(lengthMs))) return false;
    [this.#since, this.#lengthMs] = [since, lengthMs];
    return true;
  }
}
