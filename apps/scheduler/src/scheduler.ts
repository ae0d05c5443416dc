import {
  endOrUnpark,
  foldDeltas,
  recheckUrls,
  listPendingWork,
  makeOffers,
  runBulkTaskChunk,
  type Planner,
} from '@crawlfleet/frontier';
import type { Running } from '@crawlfleet/model';
import { isIdle, type Progress } from '@crawlfleet/rules';
import { sleep, Wakeup, WorkerRuntime, type Services } from '@crawlfleet/runtime';
import { Maintenance } from './maintenance.ts';
import { jobsOf, planner } from './planner.ts';
import { MANY_LEASES, resumingScans } from './resume-scans.ts';
import { Deliveries } from './webhooks/deliveries.ts';

export interface SchedulerOptions {
  /** Schedules only this crawl. */
  crawlId?: number;
  /** Asked before each round. While it gives false, no new batch starts. */
  mayOffer?: () => Promise<boolean>;
  /** Called when a crawl has ended, or paused at a limit. */
  onEnd?: () => void;
  /** With `crawlId`: that crawl has a webhook. */
  hasWebhook?: boolean;
}

/** Wake-ups drive the work. Polling finds hosts whose delay has passed, and covers a wake-up that was lost. */
const POLL_MS = { busy: 200, idle: 500 };
/**
 * With this many leases out, wait briefly between rounds, so that one round handles several releases.
 * A round counts all leases, so a large fleet gets fewer and larger ones.
 */
const DEBOUNCE = { minLeases: 8, minMs: 25, maxMs: 50, leasesPerMs: 200 };
/** Behind this many waiting jobs, an offer would expire before a fetcher reached it. */
const MAX_WAITING_JOBS = 256;
/** Rechecks are batched: a page's depth may drop several times, and its links then need only one update. */
const RECHECK_EVERY_MS = 5000;

/** Folds update a queue for most links to another host. In a large fleet, that is more than one connection can do. */
const FOLDS = { loops: 2, everyMs: 50, idleMs: 1000 };

const WEBHOOK_POLL_MS = 500;

const NO_OFFERS: Planner = { ...planner, candidateQueries: () => [], crawlsToRender: () => [] };

class Scheduler {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #options: SchedulerOptions;
  readonly #crawlId: number | null;
  readonly #work = new Wakeup();
  readonly #pendingWork = new Wakeup();
  readonly #events = new Wakeup();
  readonly #recheckedAt = new Map<number, number>();
  readonly #planner = resumingScans(planner);
  #running: Progress[] = [];
  #isQueueFull = false;
  /** The scheduler of one crawl asks for no events unless it has a webhook. */
  #delivers: boolean;

  constructor(services: Services, runtime: WorkerRuntime, options: SchedulerOptions) {
    this.#services = services;
    this.#runtime = runtime;
    this.#options = options;
    this.#crawlId = options.crawlId ?? null;
    this.#delivers = this.#crawlId === null || options.hasWebhook === true;
  }

  async run(): Promise<void> {
    const runtime = this.#runtime;
    const { queues } = this.#services;
    const maintenance = new Maintenance(this.#services, this.#crawlId);
    const deliveries = new Deliveries(this.#services, runtime, this.#crawlId);
    const stopListening = queues.onWake(this.#work.notify);
    void runtime.untilStopping().then(() => [this.#work.notify(), this.#pendingWork.notify(), this.#events.notify()]);
    const watchQueues = async (): Promise<void> => {
      this.#isQueueFull = (await queues.depth('fetch')) >= MAX_WAITING_JOBS;
      await maintenance.resend();
    };
    await Promise.all([
      runtime.repeat(
        'offers',
        () => this.#offer(),
        () => this.#waitAfterOffers(),
      ),
      runtime.repeat(
        'bulk tasks',
        () => this.#runPendingWork(),
        () => this.#pendingWork.wait(1000),
      ),
      ...Array.from({ length: FOLDS.loops }, () =>
        runtime.repeat(
          'folds',
          () => this.#foldBesideRounds(),
          () => sleep(this.#leases >= MANY_LEASES ? FOLDS.everyMs : FOLDS.idleMs, runtime.stopping),
        ),
      ),
      runtime.repeat('queues', watchQueues, () => sleep(500, runtime.stopping)),
      runtime.repeat(
        'maintenance',
        () => maintenance.everySecond(),
        () => sleep(1000, runtime.stopping),
      ),
      runtime.repeat(
        'archive',
        () => maintenance.cleanUp(runtime.stopping),
        () => sleep(2000, runtime.stopping),
      ),
      runtime.repeat(
        'webhooks',
        async () => (this.#delivers ? deliveries.startDue() : undefined),
        () => this.#events.wait(WEBHOOK_POLL_MS),
      ),
    ]);
    stopListening();
    await deliveries.close();
  }

  async #offer(): Promise<void> {
    const { database, queues, log } = this.#services;
    const mayOffer = !this.#isQueueFull && ((await this.#options.mayOffer?.()) ?? true);
    const { snapshot, leaseIds, renderLeaseIds } = await makeOffers(
      database,
      this.#crawlId,
      mayOffer ? this.#planner : NO_OFFERS,
    );
    this.#running = snapshot.crawls;
    if (leaseIds.length > 0) await queues.send('fetch', jobsOf(leaseIds, snapshot));
    if (renderLeaseIds.length > 0)
      await queues.send(
        'render',
        renderLeaseIds.map((id) => ({ leases: [id] })),
      );
    for (const crawl of snapshot.crawls) {
      if (crawl.settings.webhook !== null) this.#delivers = true;
      if (crawl.bulkTasks.length > 0 || (crawl.hasRechecks && isRecheckUrgent(crawl))) this.#pendingWork.notify();
      if (!isIdle(crawl)) continue;
      const step = await endOrUnpark(database, crawl.id);
      if (step === 'unparked') this.#work.notify();
      if (step !== 'ended') continue;
      log.debug({ crawlId: crawl.id }, 'A crawl ended.');
      this.#events.notify();
      this.#options.onEnd?.();
    }
  }

  get #leases(): number {
    return this.#running.reduce((total, crawl) => total + crawl.leases, 0);
  }

  async #foldBesideRounds(): Promise<void> {
    if (this.#leases < MANY_LEASES) return;
    await this.#services.database.session((sql) => sql.batch({ folded: foldDeltas(this.#crawlId) }));
  }

  async #waitAfterOffers(): Promise<void> {
    const leases = this.#leases;
    const { minLeases, minMs, maxMs, leasesPerMs } = DEBOUNCE;
    if (leases >= minLeases) await sleep(Math.min(Math.max(leases / leasesPerMs, minMs), maxMs));
    await this.#work.wait(this.#running.length > 0 ? POLL_MS.busy : POLL_MS.idle);
  }

  /** One chunk for each crawl, so that a long bulk task keeps no other crawl waiting. */
  async #runPendingWork(): Promise<void> {
    const { database } = this.#services;
    const alone = this.#crawlId !== null;
    for (const { crawlId, hasBulkTasks, hasRechecks } of await listPendingWork(database, this.#crawlId)) {
      const ranBulkTask = hasBulkTasks && (await runBulkTaskChunk(database, crawlId, { alone })) !== null;
      const didRecheck = hasRechecks && this.#isRecheckDue(crawlId);
      if (didRecheck && !(await recheckUrls(database, crawlId))) this.#recheckedAt.set(crawlId, performance.now());
      if (!ranBulkTask && !didRecheck) continue;
      this.#pendingWork.notify();
      this.#work.notify();
    }
  }

  #isRecheckDue(crawlId: number): boolean {
    const crawl = this.#running.find(({ id }) => id === crawlId);
    if (!this.#recheckedAt.has(crawlId)) this.#recheckedAt.set(crawlId, performance.now());
    return (
      !crawl || isRecheckUrgent(crawl) || performance.now() - (this.#recheckedAt.get(crawlId) ?? 0) >= RECHECK_EVERY_MS
    );
  }
}

function isRecheckUrgent({ leases, backlog }: Progress): boolean {
  return leases === 0 && backlog === 0;
}

export function startScheduler(services: Services, options: SchedulerOptions = {}): Promise<Running> {
  const runtime = new WorkerRuntime(services.database, services.log, 'scheduler', 1);
  return runtime.run(() => new Scheduler(services, runtime, options).run());
}
