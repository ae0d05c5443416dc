import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs/promises';
import type { Readable, Writable } from 'node:stream';
import { CrawlfleetError, formatSize, messageOf, type Log } from '@crawlfleet/model';
import { Connection } from './cdp.ts';
import { browserFlags } from './flags.ts';
import { MAX_PROCESS_BYTES } from './limits.ts';
import { createProfile, removeProfile, removeProfileNow } from './profile.ts';

const START_MS = 60_000;
const EXIT_MS = 3000;
const CHECK_MS = 500;
/** A browser that answers nothing for this many checks has hung. */
const MAX_MISSED_CHECKS = 30;
/** The worker's own variables hold passwords. */
const PASSED_VARIABLES =
  /^(PATH|HOME|USER|TZ|LANG|LC_\w+|TMPDIR|TE?MP|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX|SYSTEMROOT|\w*APPDATA)$/i;

export const BROWSER_LOST = 'browser_lost';

/** One Chromium, from its start to its exit. */
export class Browser {
  readonly connection: Connection;
  /** Resolves once the process and its profile are gone. */
  readonly exited: Promise<void>;
  readonly #child: ChildProcess;
  readonly #log: Log;
  #lastWords = '';

  static async launch(executable: string, log: Log): Promise<Browser> {
    const browser = new Browser(executable, await createProfile(), log);
    const { root } = browser.connection;
    const timer = setTimeout(() => browser.#kill(), START_MS);
    try {
      log.debug({ executable, version: (await root.send('Browser.getVersion')).product }, 'started a browser');
    } catch {
      await browser.close();
      const advice = /sandbox/i.test(browser.#lastWords)
        ? ' Its sandbox needs user namespaces, or the package chromium-sandbox. In a container, it needs the seccomp profile in docs/deploying.md.'
        : '';
      const said = browser.#lastWords.trim().split('\n');
      const cause = said.find((line) => /FATAL|sandbox/i.test(line)) ?? (said.at(-1) || 'it gave no reason');
      throw new CrawlfleetError('browser_failed', `The browser ${executable} did not start (${cause}).${advice}`);
    } finally {
      clearTimeout(timer);
    }
    browser.#watch();
    return browser;
  }

  private constructor(executable: string, profile: string, log: Log) {
    this.#log = log;
    const inherited = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
    const child = spawn(executable, browserFlags(profile), {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
      env: { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile },
      // In a process group of its own, Ctrl-C leaves it to finish its pages.
      detached: process.platform !== 'win32',
    });
    this.#child = child;
    child.stderr!.on('data', (data) => (this.#lastWords = (this.#lastWords + data).slice(-8000)));
    child.on('error', (error) => (this.#lastWords = error.message));
    child.on('exit', (status, signal) => {
      if (status !== 0) log.debug({ status, signal, said: this.#lastWords }, 'the browser ended abruptly');
      this.#kill();
    });
    this.connection = new Connection(child.stdio[4] as Readable, child.stdio[3] as Writable, () => void this.close());
    const warn = (error: unknown): void =>
      log.warn({ profile, error: messageOf(error) }, "could not remove the browser's profile");
    // A closed pipe or `process.exit` leaves no time for `close`.
    const onExit = (): void => {
      if (child.exitCode === null && child.signalCode === null) this.#kill();
      try {
        removeProfileNow(profile);
      } catch (error) {
        warn(error);
      }
    };
    process.on('exit', onExit);
    this.exited = new Promise((resolve) => child.on('close', resolve))
      .then(() => removeProfile(profile))
      .catch(warn)
      .finally(() => process.off('exit', onExit));
  }

  get isAlive(): boolean {
    return !this.connection.root.ended.aborted;
  }

  async close(): Promise<void> {
    this.connection.close(new CrawlfleetError(BROWSER_LOST, 'The browser crashed, hung or was killed.'));
    const timer = setTimeout(() => this.#kill(), EXIT_MS);
    await this.exited;
    clearTimeout(timer);
  }

  #kill(): void {
    const { pid } = this.#child;
    if (pid !== undefined) killIfRunning(process.platform === 'win32' ? pid : -pid);
  }

  #watch(): void {
    const { root } = this.connection;
    let missed = 0;
    const timer = setInterval(() => {
      if (missed++ === 0)
        void this.#limitMemory().then(
          () => (missed = 0),
          () => {},
        );
      else if (missed > MAX_MISSED_CHECKS) void this.close();
    }, CHECK_MS);
    root.ended.addEventListener('abort', () => clearInterval(timer));
  }

  /** V8's limit covers neither buffers nor the DOM. */
  async #limitMemory(): Promise<void> {
    const { processInfo } = await this.connection.root.send('SystemInfo.getProcessInfo');
    await Promise.all(
      processInfo.map(async ({ id, type }) => {
        const status = await fs.readFile(`/proc/${id}/status`, 'utf8').catch(() => '');
        const bytes = 1024 * Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0);
        if (bytes <= MAX_PROCESS_BYTES) return;
        this.#log.warn({ type, memory: formatSize(bytes) }, 'ended a process of the browser for its memory');
        killIfRunning(id);
      }),
    );
  }
}

function killIfRunning(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has exited already.
  }
}
