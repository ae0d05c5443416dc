import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

declare const PROJECT_ROOT: string;
export const DIST = path.join(PROJECT_ROOT, 'dist');

export interface WorkerOptions {
  name: string;
  args: string[];
  env: Record<string, string>;
  /** A command that runs it elsewhere, and is replaced by it. */
  enter?: string[];
  logFolder: string;
  fail: (error: Error) => void;
}

/** As documented, a worker stops if the archive is away when it first looks. */
const NEVER_SAW_ARCHIVE = /^crawlfleet: .*archive/m;

/** A worker under a supervisor, which starts it again whenever it ends by itself. An end that nothing explains is a failure. */
export class Worker {
  readonly name: string;
  readonly #options: WorkerOptions;
  readonly #events = new EventEmitter();
  #child: ChildProcess | undefined;
  #isRunning = false;
  #isClosed = false;
  #signal: NodeJS.Signals | null = null;

  constructor(options: WorkerOptions) {
    this.name = options.name;
    this.#options = options;
  }

  async start() {
    this.#spawn();
    await once(this.#events, 'running');
  }

  async stop(signal: 'SIGKILL' | 'SIGTERM') {
    if (!this.#isRunning) await once(this.#events, 'running');
    this.#child?.kill((this.#signal = signal));
    await once(this.#events, 'stopped');
  }

  async restart(signal: 'SIGKILL' | 'SIGTERM', awayMs = 0) {
    await this.stop(signal);
    await sleep(awayMs);
    await this.start();
  }

  async freeze(ms: number) {
    const child = this.#child;
    child?.kill('SIGSTOP');
    await sleep(ms);
    child?.kill('SIGCONT');
  }

  async close() {
    this.#isClosed = true;
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'close');
  }

  #spawn() {
    if (this.#isClosed) return;
    const { name, args, env, enter = [], logFolder, fail } = this.#options;
    const [program, ...rest] = [...enter, process.execPath, path.join(DIST, 'crawlfleet.js'), ...args];
    const child = (this.#child = spawn(program, rest, { env, stdio: ['ignore', 'ignore', 'pipe'] }));
    let log = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      fs.appendFileSync(path.join(logFolder, `${name}.log`), text);
      log += text;
      if (this.#isRunning || !log.includes('is running')) return;
      this.#isRunning = true;
      this.#events.emit('running');
    });
    child.on('close', (status, signal) => {
      if (this.#isClosed) return;
      const obeyed = this.#signal === 'SIGKILL' || (this.#signal === 'SIGTERM' && status === 0);
      // Before it is running, a worker waits only briefly for its servers.
      const couldNotStart = status === 1 && (!this.#isRunning || NEVER_SAW_ARCHIVE.test(log));
      if (!obeyed && !couldNotStart)
        return fail(new Error(`${name} ended with ${signal ?? `status ${status}`}:\n${log.slice(-1000)}`));
      this.#isRunning = false;
      if (this.#signal) this.#events.emit('stopped');
      else this.#spawn();
      this.#signal = null;
    });
  }
}
