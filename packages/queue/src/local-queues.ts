import type { Log } from '@crawlfleet/model';
import { coalesce } from './coalesce.ts';
import { ActiveJobs } from './active-jobs.ts';
import type { Consumer, Jobs, QueueName, Queues } from './queues.ts';

interface Taker<Job> {
  concurrency: number;
  active: ActiveJobs<Job>;
}

class LocalQueue<Job> {
  readonly waiting: Job[] = [];
  readonly #takers = new Set<Taker<Job>>();

  send(jobs: Job[]): void {
    for (const job of jobs) this.waiting.push(job);
    this.#deliver();
  }

  consume(taker: Taker<Job>): Consumer {
    this.#takers.add(taker);
    this.#deliver();
    return { stop: () => this.#stop(taker) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#takers].map((taker) => this.#stop(taker)));
  }

  #stop(taker: Taker<Job>): Promise<void> {
    this.#takers.delete(taker);
    return taker.active.finished();
  }

  #deliver(): void {
    for (const { concurrency, active } of this.#takers) {
      for (const job of this.waiting.splice(0, concurrency - active.size)) {
        void active.run(job).then(() => this.#deliver());
      }
    }
  }
}

/** Queues for roles that share one process. */
export function localQueues(log: Log): Queues {
  const queues: { [Name in QueueName]: LocalQueue<Jobs[Name]> } = { fetch: new LocalQueue(), parse: new LocalQueue() };
  const listeners = new Set<() => void>();
  return {
    shared: false,
    send: async (name, jobs) => queues[name].send(jobs),
    consume: (name, concurrency, handle) =>
      queues[name].consume({ concurrency, active: new ActiveJobs(name, handle, log) }),
    depth: async (name) => queues[name].waiting.length,
    wake: coalesce(() => listeners.forEach((listener) => listener())),
    onWake(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      listeners.clear();
      await Promise.all([queues.fetch.close(), queues.parse.close()]);
    },
  };
}
