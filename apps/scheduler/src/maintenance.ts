import { deleteSegments } from '@crawlfleet/archive';
import {
  discardAbandonedCopies,
  forgetSilentWorkers,
  halfDeletedCrawls,
  listWorkers,
  removeWorkers,
} from '@crawlfleet/database';
import {
  crawlsWithOldSegments,
  deleteCrawl,
  dropOldSegments,
  expiredJobs,
  overdueEntries,
  purgeCrawl,
  reapLeases,
  startDueRecrawls,
  thinSamples,
  tickClocks,
} from '@crawlfleet/frontier';
import { overduePlugins } from '@crawlfleet/queries';
import { parseQueueOf, sendToParsers } from '@crawlfleet/queue';
import { hasEnded, type Services } from '@crawlfleet/runtime';
import { orphanCutoff, sweepOrphans } from './sweep.ts';

const MINUTE_MS = 60_000;
const FIRST_SWEEP_MS = 5000;
const SWEEP_EVERY_MS = 6 * 60 * MINUTE_MS;

/** The scheduler's periodic tasks. Each is safe for several schedulers to run at once. */
export class Maintenance {
  readonly #services: Services;
  readonly #crawlId: number | null;
  #thinAt = 0;
  #sweepAt = performance.now() + FIRST_SWEEP_MS;

  constructor(services: Services, crawlId: number | null) {
    this.#services = services;
    this.#crawlId = crawlId;
  }

  async everySecond(): Promise<void> {
    const { database, queues, meter, log } = this.#services;
    const dead = (await listWorkers(database)).filter(hasEnded);
    if (dead.length > 0)
      await removeWorkers(
        database,
        dead.map(({ id }) => id),
      );
    const lost = await reapLeases(database);
    if (lost > 0) {
      meter.leasesExpired(lost);
      log.info({ leases: lost }, 'Took back the leases of a fetcher that is gone.');
      queues.wake();
    }
    await tickClocks(database, this.#crawlId);
    if (this.#crawlId === null && (await startDueRecrawls(database)) > 0) queues.wake();
  }

  /** Sends jobs again for overdue backlog entries. It waits for an empty queue, since their jobs may still be in it. */
  async resend(): Promise<void> {
    const { database, queues } = this.#services;
    for (const plugin of await overduePlugins(database, this.#crawlId)) {
      if ((await queues.depth(parseQueueOf(plugin))) > 0) continue;
      await sendToParsers(queues, await overdueEntries(database, this.#crawlId, plugin));
    }
  }

  async cleanUp(stop: AbortSignal): Promise<void> {
    const { database, archives, log } = this.#services;
    await dropExpiredBytes(this.#services, this.#crawlId);
    if (performance.now() >= this.#thinAt) {
      this.#thinAt = performance.now() + MINUTE_MS;
      await thinSamples(database);
      await forgetSilentWorkers(database);
      await discardAbandonedCopies(database);
      for (const { crawlId } of await expiredJobs(database)) {
        await deleteCrawl(database, { id: crawlId }, (segments) => deleteSegments(archives, segments, log));
      }
      for (const { id } of await halfDeletedCrawls(database)) {
        await purgeCrawl(database, id, (segments) => deleteSegments(archives, segments, log));
      }
    }
    if (performance.now() < this.#sweepAt) return;
    this.#sweepAt = performance.now() + SWEEP_EVERY_MS;
    const swept = await sweepOrphans(database, await archives.writer(), await orphanCutoff(database), stop);
    if (swept > 0) log.info({ segments: swept }, 'Deleted segments that a crash had orphaned.');
  }
}

/** Applies `--keep-bytes`. */
export async function dropExpiredBytes({ database, archives, log }: Services, only: number | null): Promise<void> {
  for (const crawlId of await crawlsWithOldSegments(database, only)) {
    for (let dropped; (dropped = await dropOldSegments(database, crawlId)).length > 0;) {
      await deleteSegments(archives, dropped, log);
    }
  }
}
