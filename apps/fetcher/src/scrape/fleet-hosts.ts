import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { Database } from '@crawlfleet/database';
import { leaseForScrapes, releaseScrapeLease, renewLease, type HostState } from '@crawlfleet/frontier';
import { messageOf, sleep, type Log, type Settings } from '@crawlfleet/model';
import { hostLimitAt, LEASE_MARGIN_MS, SLICE_MS } from '@crawlfleet/rules';
import type { HostSession } from '@crawlfleet/session';
import { HostLines } from './host-lines.ts';
import type { AddressLookup, HostTurn, ScrapeHosts } from './hosts.ts';

/** A lease is short and renewed while it is used, so that a killed server's hosts are soon free. */
const LEASE_MS = 10_000;
const RENEW_EVERY_MS = 2500;
const ASK_EVERY_MS = 100;

export interface Fleet {
  database: Database;
  queues: { wake(): void };
  log: Log;
}

/** A host's lease. It passes from one waiting scrape to the next for a time slice, as a fetcher's does for a batch. */
class ScrapeLease {
  readonly #fleet: Fleet;
  readonly #id: string;
  readonly #host: HostState;
  readonly #takenAt = performance.now();
  readonly #renewing = setInterval(() => void this.#renew(), RENEW_EVERY_MS).unref();
  #renewedAt: number;
  /** Of the last scrape that sent anything. */
  #gate: HostSession['gate'] | undefined;

  constructor(fleet: Fleet, id: string, host: HostState, askedAt: number) {
    this.#fleet = fleet;
    this.#id = id;
    this.#host = host;
    this.#renewedAt = askedAt;
  }

  get #readyAt(): number {
    return this.#gate?.readyAt ?? this.#takenAt + this.#host.waitMs;
  }

  get hasTimeForMore(): boolean {
    return Math.max(this.#readyAt, performance.now()) < this.#takenAt + this.#host.waitMs + SLICE_MS;
  }

  get state(): HostState {
    const now = performance.now();
    const { pace, closedUntil } = this.#gate ?? this.#host;
    const waitMs = Math.max(this.#readyAt - now, 0);
    return { ...this.#host, now: this.#host.now + now - this.#takenAt, waitMs, pace, closedUntil };
  }

  async isHeld(): Promise<boolean> {
    return performance.now() - this.#renewedAt < LEASE_MS - LEASE_MARGIN_MS || this.#renew();
  }

  record({ gate }: HostSession): void {
    if (gate.hasSent) this.#gate = gate;
  }

  /** A scrape that has its page does not fail for this: the lease then runs out. */
  async release(): Promise<void> {
    clearInterval(this.#renewing);
    const { database, queues, log } = this.#fleet;
    const [gate, now] = [this.#gate, performance.now()];
    const change = gate && {
      pace: gate.pace,
      delayMs: gate.delay,
      readyInMs: Math.max(gate.readyAt - now, 0),
      askedForMs: Math.max(gate.askedUntil - now, 0),
      closedUntil: gate.closedUntil,
    };
    try {
      if (await releaseScrapeLease(database, this.#id, change ?? null)) queues.wake();
    } catch (error) {
      log.warn({ err: messageOf(error) }, "A scrape could not store its host's pace.");
    }
  }

  async #renew(): Promise<boolean> {
    const askedAt = performance.now();
    const isRenewed = await renewLease(this.#fleet.database, this.#id, LEASE_MS).catch(() => false);
    if (isRenewed) this.#renewedAt = askedAt;
    return isRenewed;
  }
}

/** Turns that hold across all servers and crawls of a database. Only the first scrape in a host's line asks for its lease. */
export function hostsOfFleet(fleet: Fleet): ScrapeHosts {
  const serverId = randomUUID();
  const lines = new HostLines();
  const passedOn = new Map<string, ScrapeLease>();

  async function leaseOf(
    host: string,
    settings: Settings,
    signal: AbortSignal,
    addressOf: AddressLookup,
  ): Promise<ScrapeLease> {
    const passed = passedOn.get(host);
    passedOn.delete(host);
    if (passed) return passed;
    const address = await addressOf();
    const hostsPerAddress = address === null ? null : hostLimitAt(address, settings);
    const terms = { serverId, leaseMs: LEASE_MS, hostsPerDomain: settings.hostsPerDomain, address, hostsPerAddress };
    for (; ; await sleep(ASK_EVERY_MS, signal)) {
      signal.throwIfAborted();
      const askedAt = performance.now();
      const { leaseId, ...state } = await leaseForScrapes(fleet.database, host, terms);
      if (leaseId !== null) return new ScrapeLease(fleet, leaseId, state, askedAt);
    }
  }

  async function passOn(host: string, lease: ScrapeLease, leave: () => void): Promise<void> {
    if (!lease.hasTimeForMore) {
      await lease.release();
      // Hosts that wait for room in the domain or at the address get to ask first.
      setTimeout(leave, ASK_EVERY_MS);
      return;
    }
    passedOn.set(host, lease);
    leave();
    // By then the next in line has taken it, if there is one.
    await setImmediate();
    if (passedOn.get(host) !== lease) return;
    passedOn.delete(host);
    await lease.release();
  }

  async function take(
    host: string,
    settings: Settings,
    signal: AbortSignal,
    addressOf: AddressLookup,
  ): Promise<HostTurn> {
    const leave = await lines.enter(host, signal);
    const lease = await leaseOf(host, settings, signal, addressOf).catch((error: unknown) => {
      leave();
      throw error;
    });
    return {
      ...lease.state,
      extendToCover: () => lease.isHeld(),
      release(session) {
        lease.record(session);
        return passOn(host, lease, leave);
      },
    };
  }

  return { take };
}
