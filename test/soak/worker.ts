import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Link } from './link.ts';

declare const PROJECT_ROOT: string;
export const DIST = path.join(PROJECT_ROOT, 'dist');

export interface WorkerOptions {
  name: string;
  args: string[];
  links: { postgres: Link; redis: Link };
  archiveUrl: string;
  logFolder: string;
  fail: (error: Error) => void;
}

/** As documented, a worker stops if the archive is away when it first looks. */
const NEVER_SAW_ARCHIVE = /^crawlfleet: .*archive/m;

/** A worker under a supervisor, which starts it again whenever it ends. An end that nothing explains is a failure. */
export class Worker {
  readonly name: string;
  readonly links: WorkerOptions['links'];
  readonly #options: WorkerOptions;
  readonly #events = new EventEmitter();
  #child: ChildProcess | undefined;
  #isRunning = false;
  #isClosed = false;
  #signal: NodeJS.Signals | null = null;

  constructor(options: WorkerOptions) {
    this.name = options.name;
    this.links = options.links;
    this.#options = options;
  }

  async start() {
    this.#spawn();
    await once(this.#events, 'running');
  }

  async restart(signal: 'SIGKILL' | 'SIGTERM') {
    if (!this.#isRunning) await once(this.#events, 'running');
    this.#child?.kill((this.#signal = signal));
    await once(this.#events, 'running');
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
    for (const link of Object.values(this.links)) link.close();
  }

  #spawn() {
    const { name, args, links, archiveUrl, logFolder, fail } = this.#options;
    const child = (this.#child = spawn(process.execPath, [path.join(DIST, 'crawlfleet.js'), ...args], {
      env: {
        CRAWLFLEET_DATABASE_URL: links.postgres.url,
        CRAWLFLEET_REDIS_URL: links.redis.url,
        CRAWLFLEET_ARCHIVE_URL: archiveUrl,
      },
      stdio: ['ignore', 'ignore', 'pipe'],
    }));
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
      this.#signal = null;
      this.#spawn();
    });
  }
}
