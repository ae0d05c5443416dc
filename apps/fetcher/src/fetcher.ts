import { setMaxListeners } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { SettingsCache } from '@crawlfleet/database';
import { claimLeases, hostAccessOf, renewLease, saveLogin } from '@crawlfleet/frontier';
import { HttpClient, type FetchResult } from '@crawlfleet/http';
import { DEFAULT_CONCURRENCY, UnavailableError, type Running, type Settings } from '@crawlfleet/model';
import type { ReadAhead } from '@crawlfleet/rules';
import { sleep, Wakeup, WorkerRuntime, type Services } from '@crawlfleet/runtime';
import { NetworkWatch, systemClock } from '@crawlfleet/session';
import { addressAssigner } from './address-limit.ts';
import { Browser, RENDER_CAPACITY } from './browser.ts';
import { Releaser } from './releaser.ts';
import { Lease, momentOn, type Tools } from './lease.ts';
import type { RenderTools } from './render-visit.ts';
import { dropRepeats } from './repeats.ts';
import { Visit } from './visit.ts';

export interface FetcherOptions {
  concurrency?: number;
  /** Ends after so many jobs. */
  maxJobs?: number;
  /** The path of Chromium or Chrome. With one, it also takes pages to render. */
  browser?: string;
  /** That of a parser in this process. */
  readAhead?: ReadAhead;
}

/** How long requests in flight may go on once the fetcher is told to stop. */
const GRACE_MS = 3000;
const NETWORK_DOWN = 'No host that was answering can be reached, so the network of this machine seems to be down.';

class Fetcher {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #tools: Tools;
  readonly #settings: SettingsCache;
  readonly #releaser: Releaser;
  readonly #limit: LimitFunction;
  readonly #limitByCrawl = new WeakMap<Settings, LimitFunction>();
  readonly #visits = new Set<Promise<void>>();
  readonly #room = new Wakeup();
  readonly #abort = new AbortController();
  readonly #browser: Browser | undefined;
  #renderTools: RenderTools | undefined;
  #jobsLeft: number;
  #weight = 0;

  constructor(services: Services, runtime: WorkerRuntime, { maxJobs = Infinity, browser, readAhead }: FetcherOptions) {
    this.#services = services;
    this.#runtime = runtime;
    this.#jobsLeft = maxJobs;
    this.#browser = browser === undefined ? undefined : new Browser(browser, services.log);
    this.#settings = new SettingsCache(services.database);
    this.#releaser = new Releaser(services, runtime, this.#room.notify);
    this.#limit = pLimit(runtime.identity.capacity);
    setMaxListeners(0, runtime.stopping, runtime.givingUp);
    runtime.busy = () => this.#weight / runtime.identity.capacity;
    this.#tools = {
      client: new HttpClient(),
      network: new NetworkWatch(systemClock, runtime.stopping, (isDown) =>
        runtime.trouble('network', isDown ? NETWORK_DOWN : null),
      ),
      meter: services.meter,
      clock: systemClock,
      stopping: runtime.stopping,
      aborting: this.#abort.signal,
      renewLease: (leaseId, leaseMs) => renewLease(services.database, leaseId, leaseMs).catch(() => false),
      saveLogin: (...login) => saveLogin(services.database, ...login).catch(() => false),
      assignAddress: addressAssigner(services.database),
      inSlot: (settings, request) => this.#inSlot(settings, request),
      lookahead: readAhead && { database: services.database, read: readAhead },
    };
  }

  async run(): Promise<void> {
    const { queues } = this.#services;
    const consumer = queues.consume('fetch', 1, ({ leases }) => this.#take(leases));
    const browser = this.#browser;
    const renders = browser && queues.consume('render', RENDER_CAPACITY, ({ leases }) => this.#render(leases, browser));
    queues.wake();
    await this.#runtime.untilStopping();
    this.#room.notify();
    const grace = setTimeout(() => this.#abort.abort(), GRACE_MS);
    await Promise.all([consumer.stop(), renders?.stop()]);
    await Promise.all(this.#visits);
    clearTimeout(grace);
    this.#tools.client.close();
    await Promise.all([this.#releaser.drained(), browser?.close()]);
  }

  /** A job ends once there is room for the next, so a full fetcher leaves the offers to others. */
  async #take(leaseIds: string[]): Promise<void> {
    await this.#claim(leaseIds, (lease) => this.#begin(lease));
    while (!this.#runtime.stopping.aborted && this.#isFull()) await this.#room.wait(250);
  }

  /** A job lasts as long as its visit. The browser starts before the claim, so that no lease waits for it. */
  async #render(leaseIds: string[], browser: Browser): Promise<void> {
    const runtime = this.#runtime;
    const { database, archives } = this.#services;
    const [{ RenderVisit }, { createPageTools }] = await Promise.all([
      import('./render-visit.ts'),
      import('./page-hosts.ts'),
      browser.start().catch((error: unknown) => runtime.fail(error)),
    ]);
    const shared = (this.#renderTools ??= {
      database,
      archives,
      browser,
      pages: createPageTools((crawlId, host) => hostAccessOf(database, crawlId, host)),
      retry: (topic, work) => runtime.retryWhileUnavailable(topic, work),
    });
    while (!runtime.stopping.aborted && (this.#releaser.isBehind || runtime.isInTrouble)) await sleep(250);
    await this.#claim(leaseIds, async (lease) => {
      this.#releaser.add(await new RenderVisit(lease, shared).run());
    });
  }

  async #claim(leaseIds: string[], begin: (lease: Lease) => void | Promise<void>): Promise<void> {
    const runtime = this.#runtime;
    const { database } = this.#services;
    if (runtime.stopping.aborted) return;
    try {
      const askedAt = momentOn(systemClock);
      const batches = await claimLeases(database, runtime.identity.id, leaseIds, this.#settings);
      for (const batch of batches) {
        const settings = await this.#settings.of(batch.crawlId, batch.settingsVersion);
        if (settings) await begin(new Lease(batch, settings, this.#tools, askedAt));
      }
      if (batches.length > 0) this.#jobsLeft -= 1;
    } catch (error) {
      // An offer that is not claimed is made again, and a lease that is not used runs out.
      if (!(error instanceof UnavailableError)) runtime.fail(error);
    }
    if (this.#jobsLeft <= 0) {
      await Promise.all(this.#visits);
      runtime.stop();
    }
  }

  #isFull(): boolean {
    return this.#weight >= this.#runtime.identity.capacity || this.#releaser.isBehind || this.#runtime.isInTrouble;
  }

  #begin(lease: Lease): void {
    const visit = new Visit(lease);
    const { weight } = visit;
    this.#weight += weight;
    const running: Promise<void> = visit
      .run()
      .then((result) => dropRepeats(result, lease, this.#services))
      .then(
        (result) => this.#releaser.add(result),
        (error: unknown) => this.#runtime.fail(error),
      )
      .finally(() => {
        this.#visits.delete(running);
        this.#weight -= weight;
        this.#room.notify();
      });
    this.#visits.add(running);
  }

  #inSlot(settings: Settings, request: () => Promise<FetchResult>): Promise<FetchResult> {
    if ((settings.concurrency ?? Infinity) >= this.#runtime.identity.capacity) return this.#limit(request);
    const own = this.#limitByCrawl.get(settings) ?? pLimit(settings.concurrency ?? 1);
    this.#limitByCrawl.set(settings, own);
    return own(() => this.#limit(request));
  }
}

export async function startFetcher(services: Services, options: FetcherOptions = {}): Promise<Running> {
  // An archive that cannot be used is reported before any host is asked.
  await services.archives.writer();
  const runtime = new WorkerRuntime(
    services.database,
    services.log,
    'fetcher',
    options.concurrency ?? DEFAULT_CONCURRENCY,
    { renderCapacity: options.browser === undefined ? 0 : RENDER_CAPACITY },
  );
  const fetcher = new Fetcher(services, runtime, options);
  return runtime.run(() => fetcher.run());
}
