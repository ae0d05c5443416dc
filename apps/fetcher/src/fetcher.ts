import { setMaxListeners } from 'node:events';
import { Bell } from '@crawlfleet/core/bell';
import { UnavailableError } from '@crawlfleet/core/errors';
import { DEFAULT_CONCURRENCY, type Settings } from '@crawlfleet/core/settings';
import type { Running } from '@crawlfleet/core/workers';
import { claimLeases, renewLease, type Batch } from '@crawlfleet/store/leases/claim';
import { SettingsCache } from '@crawlfleet/store/settings-cache';
import type { Services } from '@crawlfleet/telemetry/services';
import { Shift } from '@crawlfleet/telemetry/shift';
import { Committer } from './committer.ts';
import { HttpClient, type FetchResult } from './http/client.ts';
import { Lease, moment, type Moment } from './lease.ts';
import { NetworkWatch } from './network-watch.ts';
import { Slots } from './slots.ts';
import { Visit, type Tools } from './visit.ts';

export interface FetcherOptions {
  concurrency?: number;
  /** Ends after so many jobs. */
  maxJobs?: number;
}

/** How long requests in flight may go on once the fetcher is told to stop. */
const GRACE_MS = 3000;
const NETWORK_DOWN = 'No host that was answering can be reached, so the network of this machine seems to be down.';

class Fetcher {
  readonly #services: Services;
  readonly #shift: Shift;
  readonly #tools: Tools;
  readonly #settings: SettingsCache;
  readonly #committer: Committer;
  readonly #slots: Slots;
  readonly #slotsByCrawl = new WeakMap<Settings, Slots>();
  readonly #visits = new Set<Promise<void>>();
  readonly #room = new Bell();
  readonly #abort = new AbortController();
  #jobsLeft: number;
  #weight = 0;

  constructor(services: Services, shift: Shift, maxJobs: number) {
    this.#services = services;
    this.#shift = shift;
    this.#jobsLeft = maxJobs;
    this.#settings = new SettingsCache(services.database);
    this.#committer = new Committer(services, shift, this.#room.ring);
    this.#slots = new Slots(shift.identity.capacity);
    setMaxListeners(0, shift.stopping, shift.givingUp);
    shift.busy = () => this.#weight / shift.identity.capacity;
    this.#tools = {
      client: new HttpClient(),
      network: new NetworkWatch(shift.stopping, (isDown) => shift.trouble('network', isDown ? NETWORK_DOWN : null)),
      meter: services.meter,
      stopping: shift.stopping,
      aborting: this.#abort.signal,
      inSlot: (settings, request) => this.#inSlot(settings, request),
    };
  }

  async run(): Promise<void> {
    const { queues } = this.#services;
    const consumer = queues.consume('fetch', 1, ({ leases }) => this.#take(leases));
    queues.wake();
    await this.#shift.untilStopping();
    this.#room.ring();
    const grace = setTimeout(() => this.#abort.abort(), GRACE_MS);
    await consumer.stop();
    await Promise.all(this.#visits);
    clearTimeout(grace);
    this.#tools.client.close();
    await this.#committer.drained();
  }

  /** A job ends once there is room for the next, so a full fetcher leaves the offers to others. */
  async #take(leaseIds: string[]): Promise<void> {
    const shift = this.#shift;
    if (shift.stopping.aborted) return;
    try {
      const askedAt = moment();
      const batches = await claimLeases(this.#services.database, shift.identity.id, leaseIds);
      for (const batch of batches) await this.#begin(batch, askedAt);
      if (batches.length > 0) this.#jobsLeft -= 1;
    } catch (error) {
      // An offer that is not claimed is made again, and a lease that is not used runs out.
      if (!(error instanceof UnavailableError)) shift.fail(error);
    }
    if (this.#jobsLeft === 0) {
      await Promise.all(this.#visits);
      shift.stop();
    }
    while (!shift.stopping.aborted && this.#isFull()) await this.#room.wait(250);
  }

  #isFull(): boolean {
    return this.#weight >= this.#shift.identity.capacity || this.#committer.isBehind || this.#shift.isInTrouble;
  }

  async #begin(batch: Batch, askedAt: Moment): Promise<void> {
    const settings = await this.#settings.of(batch.crawlId, batch.settingsVersion);
    if (!settings) return;
    const renew = (leaseMs: number): Promise<boolean> =>
      renewLease(this.#services.database, batch.leaseId, leaseMs).catch(() => false);
    const visit = new Visit(batch, settings, new Lease(batch, askedAt, renew), this.#tools);
    const { weight } = visit;
    this.#weight += weight;
    const running: Promise<void> = visit
      .run()
      .then(
        (harvest) => this.#committer.add(harvest),
        (error: unknown) => this.#shift.fail(error),
      )
      .finally(() => {
        this.#visits.delete(running);
        this.#weight -= weight;
        this.#room.ring();
      });
    this.#visits.add(running);
  }

  #inSlot(settings: Settings, request: () => Promise<FetchResult>): Promise<FetchResult> {
    if ((settings.concurrency ?? Infinity) >= this.#shift.identity.capacity) return this.#slots.within(request);
    const own = this.#slotsByCrawl.get(settings) ?? new Slots(settings.concurrency ?? 1);
    this.#slotsByCrawl.set(settings, own);
    return own.within(() => this.#slots.within(request));
  }
}

export async function startFetcher(services: Services, options: FetcherOptions = {}): Promise<Running> {
  // An archive that cannot be used is reported before any host is asked.
  await services.archives.writer();
  const shift = new Shift(services.database, services.log, 'fetcher', options.concurrency ?? DEFAULT_CONCURRENCY);
  const fetcher = new Fetcher(services, shift, options.maxJobs ?? Infinity);
  return shift.run(() => fetcher.run());
}
