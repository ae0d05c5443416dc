import type { Database } from '@crawlfleet/database';
import type { AddressRequest, Batch } from '@crawlfleet/frontier';
import { ABORTED, type FetchFailure } from '@crawlfleet/http';
import type { OriginState, Settings } from '@crawlfleet/model';
import { hostLimitAt, LEASE_MARGIN_MS, SLICE_MS, type ReadAhead } from '@crawlfleet/rules';
import type { Clock, HostLease, SessionTools } from '@crawlfleet/session';

/** What it takes to follow links within a lease. */
export interface Lookahead {
  database: Database;
  read: ReadAhead;
}

/** What all of a fetcher's visits share. */
export interface Tools extends SessionTools {
  renewLease(leaseId: string, leaseMs: number): Promise<boolean>;
  /** Counts a lease against its host's address, across the fleet. False if there is no room. */
  assignAddress(request: AddressRequest): Promise<boolean>;
  /** False if it could not be stored. */
  saveLogin(leaseId: string, origin: string, state: OriginState): Promise<boolean>;
  lookahead?: Lookahead;
}

/** A reading of both clocks. Either can miss time that has passed, so a lease goes by the one that shows more. */
export interface Moment {
  monotonic: number;
  wall: number;
}

export const momentOn = (clock: Clock): Moment => ({ monotonic: clock.monotonic(), wall: clock.wall() });

/** A lease as its owner sees it. Time counts from before the claim was sent, so it never overstates what is left. */
export class Lease implements HostLease {
  readonly batch: Batch;
  readonly settings: Settings;
  readonly tools: Tools;
  /** The host's address, if a limit applies to it. */
  address: string | null;
  /** The address had no room, so the batch goes back as it came. */
  isAddressFull = false;
  #entry: Promise<FetchFailure | null> | undefined;
  #since: Moment;
  #lengthMs: number;

  constructor(batch: Batch, settings: Settings, tools: Tools, askedAt: Moment) {
    // The database's time at the latest, so that a wait which is counted from it is never too short.
    this.batch = { ...batch, now: batch.now + tools.clock.monotonic() - askedAt.monotonic };
    this.settings = settings;
    this.tools = tools;
    this.address = batch.address;
    this.#since = askedAt;
    this.#lengthMs = batch.leaseMs;
  }

  covers(ms: number): boolean {
    const { clock } = this.tools;
    const elapsed = Math.max(clock.monotonic() - this.#since.monotonic, clock.wall() - this.#since.wall);
    return elapsed + ms + LEASE_MARGIN_MS / 2 <= this.#lengthMs;
  }

  async extendToCover(ms: number): Promise<boolean> {
    if (this.covers(ms)) return true;
    const [since, lengthMs] = [momentOn(this.tools.clock), ms + SLICE_MS + LEASE_MARGIN_MS];
    if (!(await this.tools.renewLease(this.batch.leaseId, lengthMs))) return false;
    [this.#since, this.#lengthMs] = [since, lengthMs];
    return true;
  }

  /**
   * Keeps to `--hosts-per-address`. The scheduler has made room for a host whose address it knew. One that is new, or
   * has moved, asks for room before its first request.
   */
  enterAddress(url: string): Promise<FetchFailure | null> {
    return (this.#entry ??= this.#enter(url));
  }

  async #enter(url: string): Promise<FetchFailure | null> {
    const { batch, settings, tools } = this;
    const lookup = await tools.client.addressOf(url, settings, tools.aborting);
    if ('failure' in lookup) {
      // The next request looks the name up again.
      this.#entry = undefined;
      return lookup.failure;
    }
    const { address } = lookup;
    const limit = address === null ? null : hostLimitAt(address, settings);
    this.address = limit === null ? null : address;
    if (address === null || limit === null || address === batch.address) return null;
    this.isAddressFull = !(await tools.assignAddress({ leaseId: batch.leaseId, address, limit }));
    return this.isAddressFull ? ABORTED : null;
  }
}
