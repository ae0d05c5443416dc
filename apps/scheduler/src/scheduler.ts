import { Bell } from '@crawlfleet/core/bell';
import { pause } from '@crawlfleet/core/patience';
import type { Running } from '@crawlfleet/core/workers';
import { doChore, listErrands } from '@crawlfleet/store/chores/chores';
import { fixDepths } from '@crawlfleet/store/ledger/depth-fixes';
import { endOrUnpark, isAtRest } from '@crawlfleet/store/schedule/end';
import { makeOffers, type Planner } from '@crawlfleet/store/schedule/offers';
import type { Progress } from '@crawlfleet/store/schedule/survey';
import type { Services } from '@crawlfleet/telemetry/services';
import { Shift } from '@crawlfleet/telemetry/shift';
import { jobsOf, planner } from './planner.ts';
import { Upkeep } from './upkeep.ts';

export interface SchedulerOptions {
  /** Attends to this crawl alone. */
  crawlId?: number;
  /** False makes no request possible, for a reparse. */
  offers?: boolean;
  /** Called when a crawl has ended, or paused at a limit. */
  onEnd?: () => void;
}

/** Wake-ups drive the work. Polling finds hosts whose delay has passed, and covers a wake-up that was lost. */
const POLL_MS = { busy: 200, idle: 500 };
/** With many leases out, a short rest lets one round serve several of them. */
const CROWD = { leases: 8, restMs: 25 };
/** Offers that wait this deep are stale before a fetcher reaches them. */
const MOST_WAITING_JOBS = 256;
/** A depth that waits may drop again, and is then fixed only once. */
const FIX_EVERY_MS = 5000;

const NO_OFFERS: Planner = { wishes: () => [], plan: (survey, candidates) => planner.plan(survey, candidates) };

class Scheduler {
  readonly #services: Services;
  readonly #shift: Shift;
  readonly #options: SchedulerOptions;
  readonly #crawlId: number | null;
  readonly #work = new Bell();
  readonly #errands = new Bell();
  readonly #fixedAt = new Map<number, number>();
  #running: Progress[] = [];
  #isQueueFull = false;

  constructor(services: Services, shift: Shift, options: SchedulerOptions) {
    this.#services = services;
    this.#shift = shift;
    this.#options = options;
    this.#crawlId = options.crawlId ?? null;
  }

  async run(): Promise<void> {
    const shift = this.#shift;
    const { queues } = this.#services;
    const upkeep = new Upkeep(this.#services, this.#crawlId);
    const stopListening = queues.onWake(this.#work.ring);
    void shift.untilStopping().then(() => [this.#work.ring(), this.#errands.ring()]);
    const watchQueues = async (): Promise<void> => {
      this.#isQueueFull = (await queues.depth('fetch')) >= MOST_WAITING_JOBS;
      await upkeep.resend();
    };
    await Promise.all([
      shift.repeat(
        'offers',
        () => this.#offer(),
        () => this.#restAfterOffers(),
      ),
      shift.repeat(
        'chores',
        () => this.#runErrands(),
        () => this.#errands.wait(1000),
      ),
      shift.repeat('queues', watchQueues, () => pause(500, shift.stopping)),
      shift.repeat(
        'upkeep',
        () => upkeep.everySecond(),
        () => pause(1000, shift.stopping),
      ),
      shift.repeat(
        'archive',
        () => upkeep.tidy(shift.stopping),
        () => pause(2000, shift.stopping),
      ),
    ]);
    stopListening();
  }

  async #offer(): Promise<void> {
    const { database, queues, log } = this.#services;
    const mayOffer = this.#options.offers !== false && !this.#isQueueFull;
    const { survey, leaseIds } = await makeOffers(database, this.#crawlId, mayOffer ? planner : NO_OFFERS);
    this.#running = survey.crawls;
    if (leaseIds.length > 0) await queues.send('fetch', jobsOf(leaseIds, survey));
    for (const crawl of survey.crawls) {
      if (crawl.chores.length > 0 || (crawl.hasFixes && isFixUrgent(crawl))) this.#errands.ring();
      if (!isAtRest(crawl)) continue;
      const step = await endOrUnpark(database, crawl.id);
      if (step === 'unparked') this.#work.ring();
      if (step !== 'ended') continue;
      log.debug({ crawlId: crawl.id }, 'A crawl came to its end.');
      this.#options.onEnd?.();
    }
  }

  async #restAfterOffers(): Promise<void> {
    const leases = this.#running.reduce((total, crawl) => total + crawl.leases, 0);
    if (leases >= CROWD.leases) await pause(CROWD.restMs);
    await this.#work.wait(this.#running.length > 0 ? POLL_MS.busy : POLL_MS.idle);
  }

  /** One chunk for each crawl, so that a long chore keeps no other crawl waiting. */
  async #runErrands(): Promise<void> {
    const { database } = this.#services;
    for (const { crawlId, hasChores, hasFixes } of await listErrands(database, this.#crawlId)) {
      const didChore = hasChores && (await doChore(database, crawlId)) !== null;
      const didFix = hasFixes && this.#isFixDue(crawlId);
      if (didFix && !(await fixDepths(database, crawlId))) this.#fixedAt.set(crawlId, performance.now());
      if (!didChore && !didFix) continue;
      this.#errands.ring();
      this.#work.ring();
    }
  }

  #isFixDue(crawlId: number): boolean {
    const crawl = this.#running.find(({ id }) => id === crawlId);
    if (!this.#fixedAt.has(crawlId)) this.#fixedAt.set(crawlId, performance.now());
    return !crawl || isFixUrgent(crawl) || performance.now() - (this.#fixedAt.get(crawlId) ?? 0) >= FIX_EVERY_MS;
  }
}

function isFixUrgent({ leases, backlog }: Progress): boolean {
  return leases === 0 && backlog === 0;
}

export function startScheduler(services: Services, options: SchedulerOptions = {}): Promise<Running> {
  const shift = new Shift(services.database, services.log, 'scheduler', 1);
  return shift.run(() => new Scheduler(services, shift, options).run());
}
