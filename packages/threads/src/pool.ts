import { availableParallelism } from 'node:os';
import { CrawlfleetError } from '@crawlfleet/model';
import { DEFAULT_LIMITS, isHook, type Crashes, type ThreadLimits } from './limits.ts';
import type { Jobs, Report, Task } from './main.ts';
import { Thread, type Crash } from './thread.ts';

/** One core is left for the main thread. */
export const SPARE_CORES = Math.min(Math.max(availableParallelism() - 1, 1), 8);

type Result<Name extends keyof Jobs> = ReturnType<Jobs[Name]> extends AsyncIterable<infer Each> ? Each : never;

export interface PoolOptions extends Partial<ThreadLimits> {
  /** The pool then needs no closing: its threads end when it has been idle so long, and keep no process alive. */
  idleMs?: number;
  /**
   * A busy thread is given its next task ahead, and so need not wait for a main thread that is busy too. On two cores that
   * saves 6% of a crawl's time. All tasks must have the same signal, since it ends their thread.
   */
  queuesAhead?: boolean;
}

/** Threads that read pages. They start when they are needed, and one that dies is replaced. */
export class ThreadPool {
  readonly #limits: ThreadLimits & PoolOptions;
  readonly #count: number;
  readonly #waiting: { task: Task; start(thread: Thread): void }[] = [];
  readonly #idleTimer: NodeJS.Timeout | undefined;
  #threads: Thread[] = [];
  /** How many threads the work has called for so far. */
  #needed = 1;
  #preloading: Promise<unknown> | undefined;

  constructor(count: number, options: PoolOptions = {}) {
    this.#limits = { ...DEFAULT_LIMITS, ...options };
    this.#count = count;
    if (options.idleMs) this.#idleTimer = setTimeout(() => void this.close(), options.idleMs).unref();
  }

  /** Starts the first thread ahead of the first task. */
  warmUp(): this {
    if (this.#threads.length === 0) this.#start();
    return this;
  }

  /** Has a thread load a job's code ahead of its first task. That task will meet any error again. */
  preload(job: keyof Jobs): void {
    this.#preloading = this.#runOnThread({ job, items: [], input: {}, crashes: [] }, () => {}).catch(() => {});
  }

  /** The results of the items, or of the first if the job stops early. After a crash, `inputOf` is called again. */
  async run<Name extends keyof Jobs>(
    job: Name,
    items: Parameters<Jobs[Name]>[0],
    inputOf: () => Promise<Parameters<Jobs[Name]>[1]>,
    signal?: AbortSignal,
  ): Promise<{ results: Result<Name>[]; seconds: number }> {
    const allCrashes = items.map((): Crashes => ({}));
    const results: Result<Name>[] = [];
    let seconds = 0;
    const onReport = (report: Report): void => {
      results.push(...(report.results as Result<Name>[]));
      seconds += report.seconds;
    };
    while (results.length < items.length) {
      const crashes = allCrashes.slice(results.length);
      const task = { job, items: items.slice(results.length), input: (await inputOf()) as Task['input'], crashes };
      const crash = await this.#runOnThread(task, onReport, signal);
      signal?.throwIfAborted();
      if (!crash) break;
      if (crash === 'elsewhere') continue;
      const { item, step, hasRunPlugin, cause } = crash;
      // Outside a hook, what a plug-in left behind may be to blame, such as a timer or a leak. A new thread will show.
      if (hasRunPlugin && !isHook(step)) continue;
      if (!step) throw new CrawlfleetError('parser_cannot_start', `A thread ended before it read a page (${cause}).`);
      crashes[item]![step] = cause;
    }
    return { results, seconds };
  }

  /** Ends the threads that have no task. */
  async close(): Promise<void> {
    if (this.#preloading) await this.#preloading;
    await Promise.all(this.#threads.filter(({ isIdle }) => isIdle).map((thread) => thread.end()));
  }

  async #runOnThread(task: Task, onReport: (report: Report) => void, signal?: AbortSignal): Promise<Crash | null> {
    signal?.throwIfAborted();
    if (this.#waiting.length > 1 && this.#needed < this.#count) this.#needed += 1;
    try {
      return await new Promise((resolve, reject) => {
        const start = (thread: Thread): void =>
          signal?.aborted ? reject(signal.reason) : resolve(thread.run(task, onReport, signal));
        this.#waiting.push({ task, start });
        this.#startWaiting();
      });
    } finally {
      this.#startWaiting();
      this.#idleTimer?.refresh();
    }
  }

  #startWaiting(): void {
    for (let thread; this.#waiting[0] && (thread = this.#threadFor(this.#waiting[0].task));)
      this.#waiting.shift()!.start(thread);
  }

  #threadFor(task: Task): Thread | undefined {
    const threads = (this.#threads = this.#threads.filter(({ isAlive }) => isAlive));
    const idle = threads.find(({ isIdle }) => isIdle);
    if (idle || threads.length < this.#needed) return idle ?? this.#start();
    const mayQueue = this.#limits.queuesAhead && threads.length === this.#count;
    return mayQueue ? threads.find((thread) => thread.hasRoomFor(task)) : undefined;
  }

  #start(): Thread {
    const thread = new Thread(this.#limits, this.#idleTimer !== undefined);
    this.#threads.push(thread);
    return thread;
  }
}
