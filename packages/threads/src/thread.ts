import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { codeOf, formatDuration, messageOf } from '@crawlfleet/model';
import { isHook, Progress, type ThreadLimits } from './limits.ts';
import type { Report, Task } from './main.ts';

const CHECK_MS = 50;

/** The thread died, or was ended. Only the task that it was working on is told where. */
export type Crash = (ReturnType<Progress['read']> & { cause: string }) | 'elsewhere';

interface GivenTask {
  hasPlugin: boolean;
  onReport(report: Report): void;
  onCrash(crash: Crash): void;
}

/** One worker thread, and the watch that holds it to its limits. */
export class Thread {
  isAlive = true;
  readonly #worker: Worker;
  readonly #progress = new Progress();
  readonly #limits: ThreadLimits;
  /** In order, until their last reports come. */
  readonly #tasks: GivenTask[] = [];
  #tasksReported = 0;

  /** One in the background keeps no process alive while it is idle, and must run no plug-in. */
  constructor(limits: ThreadLimits, isBackground: boolean) {
    const { script, heapMb, youngGenerationMb } = (this.#limits = limits);
    const worker = (this.#worker = new Worker(script, {
      workerData: this.#progress.slots,
      resourceLimits: { maxOldGenerationSizeMb: heapMb, maxYoungGenerationSizeMb: youngGenerationMb },
      stdout: !isBackground,
      stderr: !isBackground,
      // The flags of a program that uses the library, such as --input-type or a loader, are not meant for this thread.
      execArgv: [],
    }));
    worker.on('message', (report: Report) => this.isAlive && this.#receive(report));
    worker.on('exit', () => void this.end());
    worker.on('error', (error) => {
      const isMemory = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
      void this.end(isMemory ? `it took over ${heapMb} MiB of memory` : messageOf(error));
    });
    if (isBackground) worker.unref();
    // Standard output is for results, so what a plug-in prints goes to standard error, or to the command's log.
    for (const input of isBackground ? [] : [worker.stdout, worker.stderr])
      createInterface({ input }).on('line', (line) => console.error(line));
  }

  get isIdle(): boolean {
    return this.#tasks.length === 0;
  }

  /** Whether a task may wait here, behind the one in hand. A plug-in may take hours, and its hooks must not run twice. */
  hasRoomFor(task: Task): boolean {
    return this.#tasks.length === 1 && !this.#tasks[0]!.hasPlugin && !task.input.plugin;
  }

  run(task: Task, onReport: (report: Report) => void, signal?: AbortSignal): Promise<Crash | null> {
    const { segment, settings, plugin } = task.input;
    const watch = this.#watch(settings?.pluginTimeout ?? this.#limits.timeoutMs, signal);
    return new Promise<Crash | null>((resolve, reject) => {
      this.#worker.postMessage(task, segment ? [segment.buffer as ArrayBuffer] : []);
      this.#tasks.push({
        hasPlugin: Boolean(plugin),
        onCrash: resolve,
        onReport(report) {
          onReport(report);
          if (report.error) reject(report.error);
          else if (report.isLast) resolve(null);
        },
      });
    }).finally(() => clearInterval(watch));
  }

  async end(cause = 'its thread ended'): Promise<void> {
    this.isAlive = false;
    const place = this.#progress.read();
    for (const [index, task] of this.#tasks.splice(0).entries())
      task.onCrash(this.#tasksReported + index === place.tasksDone ? { ...place, cause } : 'elsewhere');
    await this.#worker.terminate();
  }

  #receive(report: Report): void {
    this.#tasks[0]?.onReport(report);
    if (!report.isLast) return;
    this.#tasks.shift();
    this.#tasksReported += 1;
  }

  #watch(hookTimeoutMs: number, signal?: AbortSignal): NodeJS.Timeout {
    const { timeoutMs, documentTimeoutMs, fieldsTimeoutMs, contentTimeoutMs, hookMemoryMb } = this.#limits;
    const { performance } = this.#worker;
    let [place, checks, grownBytes, lastRss, lastUse] = ['', 0, 0, 0, performance.eventLoopUtilization()];

    // Memory is known only for the whole process, so growth counts against a thread as far as that thread was at work.
    function measureGrowth(): void {
      const rss = process.memoryUsage.rss();
      if (checks > 0) grownBytes += (rss - lastRss) * (performance.eventLoopUtilization(lastUse).utilization || 0);
      [lastRss, lastUse] = [rss, performance.eventLoopUtilization()];
    }

    const breach = (): string | null => {
      const { item, step, hasRunPlugin, tasksDone } = this.#progress.read();
      // A new thread may take any time to start.
      if (!step && !hasRunPlugin) return null;
      // Counting checks, not time, spares a page during which the whole process was frozen.
      const now = `${tasksDone} ${item} ${step}`;
      if (place === now) checks += 1;
      else [place, checks, grownBytes] = [now, 0, 0];
      if (step && !isHook(step)) {
        const limitMs = {
          page: timeoutMs,
          document: documentTimeoutMs,
          fields: fieldsTimeoutMs,
          content: contentTimeoutMs,
        }[step];
        return checks * CHECK_MS >= limitMs ? `it took over ${limitMs / 1000} s` : null;
      }
      measureGrowth();
      if (grownBytes > hookMemoryMb * 2 ** 20) return `It took over ${hookMemoryMb} MiB of memory`;
      if (checks * CHECK_MS < hookTimeoutMs) return null;
      return `It ran out of time: --plugin-timeout is ${formatDuration(hookTimeoutMs)}`;
    };
    return setInterval(() => {
      const cause = signal?.aborted ? 'it was stopped' : breach();
      if (cause) void this.end(cause);
    }, CHECK_MS);
  }
}
