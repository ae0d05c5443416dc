import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { performance } from 'node:perf_hooks';
import { checkSchema, removeWorkers, saveWorker, type Database, type WorkerIdentity } from '@crawlfleet/database';
import {
  retryWhileUnavailable,
  sleep,
  UnavailableError,
  VERSION,
  type Load,
  type Log,
  type Role,
  type Running,
} from '@crawlfleet/model';
import { PROCESS_SPACE } from './process-space.ts';

const HEARTBEAT_MS = 2000;
/** A worker that stops waits this long for unavailable servers. What it could not commit is done again by others. */
export const DRAIN_MS = 10_000;

type Abilities = Partial<Pick<WorkerIdentity, 'plugins' | 'renderCapacity'>>;

/** What every role shares: a heartbeat, retries while its servers are unavailable, and a graceful stop. */
export class WorkerRuntime {
  readonly identity: WorkerIdentity;
  /** Take no more work. */
  readonly stopping: AbortSignal;
  /** Stop waiting for servers. */
  readonly givingUp: AbortSignal;
  /** The share of the role's own capacity that is in use. */
  busy: () => number = () => 0;
  readonly #database: Database;
  readonly #log: Log;
  readonly #stop = new AbortController();
  readonly #giveUp = new AbortController();
  readonly #troubles = new Map<string, string>();
  readonly #failures: unknown[] = [];
  #period = { start: performance.now(), loop: performance.eventLoopUtilization(), urls: 0, committingMs: 0, workMs: 0 };

  constructor(
    database: Database,
    log: Log,
    role: Role,
    capacity: number,
    { plugins = [], renderCapacity = 0 }: Abilities = {},
  ) {
    this.#database = database;
    this.#log = log;
    this.stopping = this.#stop.signal;
    this.givingUp = this.#giveUp.signal;
    const place = { machine: hostname(), processSpace: PROCESS_SPACE, pid: process.pid };
    this.identity = { id: randomUUID(), role, version: VERSION, capacity, plugins, renderCapacity, ...place };
  }

  get isInTrouble(): boolean {
    return this.#troubles.size > 0;
  }

  stop(): void {
    if (this.stopping.aborted) return;
    this.#stop.abort();
    setTimeout(() => this.#giveUp.abort(), DRAIN_MS).unref();
  }

  /** Stops the role, which then ends with this error. */
  fail(error: unknown): void {
    if (!(error instanceof UnavailableError && this.stopping.aborted)) this.#failures.push(error);
    this.stop();
  }

  /** Reports a problem under `topic`, or clears it with null. Each change is logged once. */
  trouble(topic: string, message: string | null): void {
    const { role } = this.identity;
    if (message === null) {
      if (this.#troubles.delete(topic)) this.#log.info({ role, topic }, 'Working again.');
      return;
    }
    if (!this.isInTrouble) this.#log.warn({ role, topic }, `${message} Waiting for it.`);
    this.#troubles.set(topic, message);
  }

  retryWhileUnavailable<Result>(topic: string, work: () => Promise<Result>): Promise<Result> {
    return retryWhileUnavailable(work, this.givingUp, (message) => this.trouble(topic, message));
  }

  /** Counts time on one of its threads towards the load. */
  worked(seconds: number): void {
    this.#period.workMs += 1000 * seconds;
  }

  /** Commits `urls` URLs, retrying while the database is unavailable, and counts it towards the role's load. */
  async commit<Result>(urls: number, work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await this.retryWhileUnavailable('commit', work);
    this.#period.urls += urls;
    this.#period.committingMs += performance.now() - start;
    return result;
  }

  /** Repeats a step until the role stops. A step that finds a server unavailable is retried in the next round. */
  async repeat(
    topic: string,
    step: () => Promise<void>,
    rest: () => Promise<void>,
    until = this.stopping,
  ): Promise<void> {
    while (!until.aborted) {
      try {
        await step();
        this.trouble(topic, null);
      } catch (error) {
        if (!(error instanceof UnavailableError)) return this.fail(error);
        this.trouble(topic, error.message);
        await sleep(500, until);
      }
      await rest();
    }
  }

  /** Registers the worker, and keeps it registered until `work` has drained. */
  async run(work: () => Promise<void>): Promise<Running> {
    const over = new AbortController();
    await this.#beat();
    const beating = sleep(HEARTBEAT_MS, over.signal).then(() =>
      this.repeat(
        'heartbeat',
        () => this.#beat(),
        () => sleep(HEARTBEAT_MS, over.signal),
        over.signal,
      ),
    );
    const ended = (async (): Promise<void> => {
      await work().catch((error: unknown) => this.fail(error));
      over.abort();
      await beating;
      await removeWorkers(this.#database, [this.identity.id]).catch((error: unknown) => this.fail(error));
      if (this.#failures.length > 0) throw this.#failures[0];
    })();
    return { ended, stop: () => this.stop() };
  }

  untilStopping(): Promise<void> {
    if (this.stopping.aborted) return Promise.resolve();
    return new Promise((resolve) => this.stopping.addEventListener('abort', () => resolve(), { once: true }));
  }

  async #beat(): Promise<void> {
    await saveWorker(this.#database, this.identity, this.#takeLoad());
    await checkSchema(this.#database);
  }

  #takeLoad(): Load {
    const { start, loop, urls, committingMs, workMs } = this.#period;
    this.#period = {
      start: performance.now(),
      loop: performance.eventLoopUtilization(),
      urls: 0,
      committingMs: 0,
      workMs: 0,
    };
    const elapsed = Math.max(this.#period.start - start, HEARTBEAT_MS);
    const core = performance.eventLoopUtilization(loop).utilization * ((this.#period.start - start) / elapsed);
    return {
      rate: (1000 * urls) / elapsed,
      busy: Math.min(Math.max(this.busy(), workMs / elapsed / this.identity.capacity, core || 0), 1),
      committing: Math.min(committingMs / elapsed, 1),
      trouble: [...this.#troubles.values()][0] ?? null,
    };
  }
}
