import type { Log } from '@crawlfleet/model';
import type { QueueName } from './queues.ts';

/** The jobs that one consumer is working on. */
export class ActiveJobs<Job> {
  readonly #running = new Set<Promise<void>>();
  readonly #handle: (job: Job) => Promise<void>;

  constructor(queue: QueueName, handle: (job: Job) => Promise<void>, log: Log) {
    this.#handle = async (job) => {
      try {
        await handle(job);
      } catch (err) {
        log.error({ err, queue }, 'A job failed and was dropped.');
      }
    };
  }

  get size(): number {
    return this.#running.size;
  }

  /** Never rejects. */
  run(job: Job): Promise<void> {
    const running: Promise<void> = Promise.resolve(job)
      .then(this.#handle)
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  async finished(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
