import { Worker } from 'node:worker_threads';
import { CrawlfleetError, messageOf } from '@crawlfleet/model';
import type { Task, TaskResult } from './task.ts';

export interface ThreadLimits {
  /** The module that a thread runs. */
  script: string | URL;
  /** For one page. */
  timeoutMs: number;
  heapMb: number;
}

/** The thread died, or was ended, while it read the record at this index. */
export interface Crash {
  crashedAt: number;
  cause: string;
}

const NO_RECORD = -1;
// Small, so that inflated bodies are freed soon after they are read.
const YOUNG_GENERATION_MB = 3;

class Thread {
  isAlive = true;
  readonly #worker: Worker;
  readonly #current = new Int32Array(new SharedArrayBuffer(4));
  readonly #timeoutMs: number;
  #onResult: ((result: TaskResult | Crash) => void) | undefined;

  constructor({ script, timeoutMs, heapMb }: ThreadLimits) {
    this.#timeoutMs = timeoutMs;
    this.#worker = new Worker(script, {
      workerData: this.#current,
      resourceLimits: { maxOldGenerationSizeMb: heapMb, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    this.#worker.on('message', (result: TaskResult) => this.#onResult?.(result));
    this.#worker.on('error', (error) => this.#crash(messageOf(error)));
    this.#worker.on('exit', () => this.#crash('its thread ended'));
  }

  run(task: Task): Promise<TaskResult | Crash> {
    let [index, checks] = [NO_RECORD, 0];
    Atomics.store(this.#current, 0, NO_RECORD);
    // Counting checks, not time, spares a page during which the whole process was frozen.
    const watchdog = setInterval(() => {
      const now = Atomics.load(this.#current, 0);
      [index, checks] = [now, now === index && now !== NO_RECORD ? checks + 1 : 0];
      if (checks >= 10) this.#crash(`it took over ${this.#timeoutMs / 1000} s`);
    }, this.#timeoutMs / 10);
    return new Promise<TaskResult | Crash>((resolve) => {
      this.#onResult = resolve;
      this.#worker.postMessage(task, [task.segment.buffer as ArrayBuffer]);
    }).finally(() => clearInterval(watchdog));
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  #crash(cause: string): void {
    this.isAlive = false;
    this.#onResult?.({ crashedAt: Atomics.load(this.#current, 0), cause });
    void this.close();
  }
}

/** Threads that read pages. All but the first start when they are needed, and one that dies is replaced. */
export class Threads {
  readonly #limits: ThreadLimits;
  readonly #idle: Thread[];
  readonly #waiting: ((thread: Thread) => void)[] = [];
  #unstarted: number;

  constructor(count: number, limits: ThreadLimits) {
    this.#limits = limits;
    this.#idle = [new Thread(limits)];
    this.#unstarted = count - 1;
  }

  async run(task: Task): Promise<TaskResult | Crash> {
    if (this.#idle.length === 0 && this.#waiting.length > 1 && this.#unstarted > 0) {
      this.#unstarted -= 1;
      this.#idle.push(new Thread(this.#limits));
    }
    let thread = this.#idle.pop() ?? (await new Promise<Thread>((resolve) => this.#waiting.push(resolve)));
    if (!thread.isAlive) thread = new Thread(this.#limits);
    const result = await thread.run(task);
    const next = this.#waiting.shift();
    if (next) next(thread);
    else this.#idle.push(thread);
    if (!('crashedAt' in result) || result.crashedAt !== NO_RECORD) return result;
    throw new CrawlfleetError(
      'parser_cannot_start',
      `A parser's thread ended before it read a page (${result.cause}).`,
    );
  }

  /** Once no task is running. */
  async close(): Promise<void> {
    await Promise.all(this.#idle.map((thread) => thread.close()));
  }
}
