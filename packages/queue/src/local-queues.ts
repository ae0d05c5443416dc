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
  const queues = new Map<QueueName, unknown>();
  const queueOf = <Name extends QueueName>(name: Name): LocalQueue<Jobs[Name]> => {
    if (!queues.has(name)) queues.set(name, new LocalQueue());
    return queues.get(name) as LocalQueue<Jobs[Name]>;
  };
  const listeners = new Set<() => void>();
  return {
    shared: false,
    send: async (name, jobs) => queueOf(name).send(jobs),
    consume: (name, concurrency, handle) =>
      queueOf(name).consume({ concurrency, active: new ActiveJobs(name, handle, log) }),
    depth: async (name) => queueOf(name).waiting.length,
    wake: coalesce(() => listeners.forEach((listener) => listener())),
    onWake(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      listeners.clear();
      await Promise.all([...queues.keys()].map((name) => queueOf(name).close()));
    },
  };
}
