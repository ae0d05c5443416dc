import type { Worker } from 'node:worker_threads';
import type { HookName } from '@crawlfleet/content';
import { CrawlfleetError, messageOf, UnavailableError } from '@crawlfleet/model';
import { NO_RECORD, Progress } from './progress.ts';
import { restoreLinks } from './shared-links.ts';
import { startThread, type ThreadLimits } from './start-thread.ts';
import type { IndexTask, Report, Task } from './task.ts';
import { watchThread } from './watchdog.ts';

/** The thread died, or was ended. */
export interface Crash {
  /** The index of the record that it was reading. */
  record: number;
  hook: HookName | null;
  /** If so, a crash outside a hook may be due to what a plug-in left behind, such as a timer or a leak. */
  hasRunPlugin: boolean;
  cause: string;
}

/** After a crash, or past the size of a commit, only some of the records have a reading. */
export interface TaskResult extends Omit<Report, 'links' | 'isLast'> {
  crash?: Crash;
}

class Thread {
  isAlive = true;
  readonly #worker: Worker;
  readonly #progress = new Progress();
  readonly #limits: ThreadLimits;
  #onReport: ((report: Report) => void) | undefined;
  #onCrash: ((crash: Crash) => void) | undefined;

  constructor(limits: ThreadLimits) {
    this.#limits = limits;
    this.#worker = startThread({ progress: this.#progress.slots }, limits);
    this.#worker.on('message', (report: Report) => this.isAlive && this.#onReport?.(report));
    this.#worker.on('error', (error) => this.end(messageOf(error)));
    this.#worker.on('exit', () => this.end('its thread ended'));
  }

  run(task: Task | IndexTask): Promise<TaskResult> {
    const result: TaskResult = { readings: [], traps: [], seconds: 0 };
    const limits = { ...this.#limits, hookTimeoutMs: task.settings.pluginTimeout };
    this.#progress.enterRecord(NO_RECORD);
    const endWatch = watchThread(this.#worker, this.#progress, limits, (cause) => this.end(cause));
    return new Promise<TaskResult>((resolve) => {
      this.#onCrash = (crash) => resolve({ ...result, crash });
      this.#onReport = ({ readings, links, texts, traps, seconds, isLast }) => {
        if (links) restoreLinks(readings, links);
        result.readings.push(...readings);
        result.traps.push(...traps);
        result.seconds += seconds;
        if (isLast) resolve({ ...result, texts });
      };
      this.#worker.postMessage(task, [task.segment.buffer as ArrayBuffer]);
    }).finally(endWatch);
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  end(cause: string): void {
    const { record, hook, hasRunPlugin } = this.#progress;
    this.isAlive = false;
    this.#onCrash?.({ record, hook, hasRunPlugin, cause });
    void this.close();
  }
}

/** Threads that read pages. All but the first start when they are needed, and one that dies is replaced. */
export class Threads {
  readonly #limits: ThreadLimits;
  readonly #givingUp: AbortSignal;
  readonly #idle: Thread[];
  readonly #busy = new Set<Thread>();
  readonly #waiting: ((thread: Thread) => void)[] = [];
  #unstarted: number;

  /** `givingUp` ends the tasks in hand, which slow hooks could make last for hours. */
  constructor(count: number, limits: ThreadLimits, givingUp: AbortSignal) {
    this.#limits = limits;
    this.#givingUp = givingUp;
    this.#idle = [new Thread(limits)];
    this.#unstarted = count - 1;
    givingUp.addEventListener('abort', () => this.#busy.forEach((thread) => thread.end('the parser is stopping')));
  }

  async run(task: Task | IndexTask): Promise<TaskResult> {
    if (this.#idle.length === 0 && this.#waiting.length > 1 && this.#unstarted > 0) {
      this.#unstarted -= 1;
      this.#idle.push(new Thread(this.#limits));
    }
    let thread = this.#idle.pop() ?? (await new Promise<Thread>((resolve) => this.#waiting.push(resolve)));
    let result: TaskResult | undefined;
    if (!this.#givingUp.aborted) {
      if (!thread.isAlive) thread = new Thread(this.#limits);
      this.#busy.add(thread);
      result = await thread.run(task);
      this.#busy.delete(thread);
    }
    const next = this.#waiting.shift();
    if (next) next(thread);
    else this.#idle.push(thread);
    if (!result || this.#givingUp.aborted) {
      throw new UnavailableError('parser_stopped', 'The parser stopped before it had read these pages.');
    }
    const { crash } = result;
    if (crash?.record !== NO_RECORD || crash.hasRunPlugin) return result;
    throw new CrawlfleetError('parser_cannot_start', `A parser's thread ended before it read a page (${crash.cause}).`);
  }

  /** Once no task is running. */
  async close(): Promise<void> {
    await Promise.all(this.#idle.map((thread) => thread.close()));
  }
}
