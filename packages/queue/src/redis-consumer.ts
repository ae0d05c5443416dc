import { setImmediate, setTimeout } from 'node:timers/promises';
import { messageOf, type Log } from '@crawlfleet/model';
import { WaitingError, Worker, type Job as BullJob } from 'bullmq';
import PQueue from 'p-queue';
import { droppingFailures, type Consumer, type QueueName } from './queues.ts';
import type { RedisServer } from './redis-connection.ts';

/** How long a stopping consumer waits for Redis to acknowledge its last jobs. */
const CLOSE_TIMEOUT_MS = 500;

export interface RedisConsumer<Job> extends Consumer {
  /** Starts a job that has not been through Redis, if it has no other. */
  takeIfIdle(job: Job): boolean;
}

export function consumeFromRedis<Job>(
  { server, prefix, log }: { server: RedisServer; prefix: string; log: Log },
  name: QueueName,
  concurrency: number,
  handle: (job: Job) => Promise<void>,
): RedisConsumer<Job> {
  const active = new PQueue();
  const work = droppingFailures(name, handle, log);
  const stopped = new AbortController();
  const connection = server.connectRetrying(stopped.signal);
  let stopping: Promise<void> | undefined;

  async function take(job: BullJob<Job>, token?: string): Promise<void> {
    if (stopping === undefined) return active.add(() => work(job.data));
    // A read that was already waiting can bring one more job.
    await job.moveToWait(token);
    throw new WaitingError();
  }

  const worker = new Worker<Job>(name, take, {
    connection,
    prefix,
    concurrency,
    // BullMQ would hand a stalled job to a second worker while the first may still run it.
    maxStalledCount: 0,
    // Seconds. A blocked read must end well within the connection's response timeout.
    drainDelay: 1,
    runRetryDelay: 250,
    // RedisServer has checked the version.
    skipVersionCheck: true,
  });
  // These are outages, which are reported once elsewhere, and jobs that a wipe took away while they ran.
  worker.on('error', (error) => log.debug({ err: messageOf(error), queue: name }, 'BullMQ reported an error.'));

  // BullMQ's own graceful close waits for Redis without limit.
  async function stop(): Promise<void> {
    await worker.pause(true);
    await active.onIdle();
    await setImmediate();
    // Replies come in order, so once the PING returns, Redis has recorded every finished job.
    await withinCloseTimeout(connection.ping().catch(() => {}));
    await worker.close(true);
    stopped.abort();
  }

  return {
    stop: () => (stopping ??= stop()),
    takeIfIdle(job) {
      if (stopping !== undefined || active.pending > 0) return false;
      void active.add(() => work(job));
      return true;
    },
  };
}

export async function withinCloseTimeout(work: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, setTimeout(CLOSE_TIMEOUT_MS, undefined, { signal: timer.signal })]);
  timer.abort();
}
