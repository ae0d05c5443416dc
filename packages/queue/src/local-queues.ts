import type { Log } from '@crawlfleet/model';
import PQueue from 'p-queue';
import { coalesce } from './coalesce.ts';
import { droppingFailures, type Consumer, type Jobs, type QueueName, type Queues } from './queues.ts';

class LocalQueue<Job> {
  readonly waiting: Job[] = [];
  /** Each consumer's running jobs, and its handler. */
  readonly #consumers = new Map<PQueue, (job: Job) => Promise<void>>();

  send(jobs: Job[]): void {
    for (const job of jobs) this.waiting.push(job);
    this.#deliver();
  }

  consume(concurrency: number, handle: (job: Job) => Promise<void>): Consumer {
    const active = new PQueue({ concurrency }).on('next', () => this.#deliver());
    this.#consumers.set(active, handle);
    this.#deliver();
    return { stop: () => this.#stop(active) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#consumers.keys()].map((active) => this.#stop(active)));
  }

  #stop(active: PQueue): Promise<void> {
    this.#consumers.delete(active);
    return active.onIdle();
  }

  #deliver(): void {
    for (const [active, handle] of this.#consumers) {
      for (const job of this.waiting.splice(0, active.concurrency - active.pending)) void active.add(() => handle(job));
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
    consume: (name, concurrency, handle) => queueOf(name).consume(concurrency, droppingFailures(name, handle, log)),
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
