import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLog } from '@crawlfleet/model';
import { openDatabase } from '@crawlfleet/store';
import pg from 'pg';
import { GeneratedWeb } from '../support/generated-web.mjs';
import { startPostgres, startRedis } from '../support/servers.ts';
import { realistic } from './pages.ts';

declare const PROJECT_ROOT: string;
export const ROOT = PROJECT_ROOT;
export const FLAT_OUT = ['--delay', '0', '--connections-per-host', '8'];

export type Figures = Record<string, number | string>;
export type Scenario = (bench: Bench) => Promise<Figures>;

export const percentile = (values: number[], share: number) =>
  values.toSorted((one, other) => one - other)[Math.ceil(share * values.length) - 1];

/** CPU seconds of the whole machine, apart from this process, which serves the web. */
function othersCpu() {
  const { user, system } = process.cpuUsage();
  return (
    os.cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1e3 -
    (user + system) / 1e6
  );
}

function peakMegabytes(pid: number | undefined) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** What one run of a scenario has set up. */
export class Bench {
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-bench-'));
  readonly env: NodeJS.ProcessEnv = { PATH: process.env.PATH, CRAWLFLEET_LOG_LEVEL: 'warn' };
  readonly #scale: number;
  readonly #undo: (() => unknown)[] = [() => fs.rmSync(this.folder, { recursive: true, force: true })];

  constructor(scale: number) {
    this.#scale = scale;
  }

  sized(full: number, least = 2) {
    return Math.max(Math.round(full * this.#scale), least);
  }

  later(undo: () => unknown) {
    this.#undo.push(undo);
  }

  async close() {
    for (const undo of this.#undo.reverse()) await undo();
  }

  async web(options: ConstructorParameters<typeof GeneratedWeb>[0]) {
    const web = await new GeneratedWeb({ links: 56, dress: realistic, ...options }).listen();
    this.later(() => web.close());
    return web;
  }

  /** Points the commands at a new Postgres, with its default durability, and a new Redis. */
  async servers() {
    const [postgres, redis] = await Promise.all([startPostgres({ settings: { fsync: 'on' } }), startRedis()]);
    Object.assign(this.env, { CRAWLFLEET_DATABASE_URL: postgres.url, CRAWLFLEET_REDIS_URL: redis.url });
    const client = new pg.Client({ connectionString: postgres.url, options: '-c search_path=crawlfleet' });
    await client.connect();
    this.later(() => client.end().then(() => Promise.all([postgres.stop(), redis.stop()])));
    return async (statement: string) => (await client.query(statement)).rows;
  }

  file(name: string, content: string) {
    fs.writeFileSync(path.join(this.folder, name), content);
    return path.join(this.folder, name);
  }

  start(command: string[]) {
    const child = spawn(command[0], command.slice(1), {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [start, cpuBefore] = [performance.now(), othersCpu()];
    let megabytes = 0;
    const watch = setInterval(() => (megabytes = Math.max(megabytes, peakMegabytes(child.pid))), 200);
    const result = Promise.all([child.stdout.toArray(), once(child, 'exit')]).then(([output, [status]]) => {
      clearInterval(watch);
      return {
        status,
        output: Buffer.concat(output).toString(),
        seconds: (performance.now() - start) / 1000,
        cpu: othersCpu() - cpuBefore,
        megabytes,
      };
    });
    this.later(() => (child.kill(), result));
    return { child, result };
  }

  async run(command: string[]) {
    const result = await this.start(command).result;
    if (result.status !== 0) throw new Error(`${command.slice(0, 3).join(' ')} ended with status ${result.status}.`);
    return result;
  }

  crawl(name: string, seeds: string[], flags: string[]) {
    return this.run(
      crawlfleet('crawl', '--name', name, '--seeds', this.file('seeds', seeds.join('\n')), '--allow-private', ...flags),
    );
  }

  /** A figure counts only if every title is right. */
  async check(name: string, web: GeneratedWeb) {
    const { output } = await this.run(crawlfleet('export', name, '--columns', 'url,title'));
    const titles = new Map(
      output
        .trim()
        .split('\n')
        .map((line) => Object.values(JSON.parse(line)) as [string, string]),
    );
    for (let number = 0; number < web.size; number++) {
      if (titles.get(web.url(number)) !== web.title(number))
        throw new Error(`${web.url(number)} is missing or has a wrong title.`);
    }
  }
}

export const crawlfleet = (...args: string[]) => [process.execPath, path.join(ROOT, 'dist/crawlfleet.js'), ...args];

export async function openBenchDatabase(bench: Bench) {
  const database = await openDatabase({
    databaseUrl: bench.env.CRAWLFLEET_DATABASE_URL,
    dataDir: '',
    create: true,
    log: silentLog,
  });
  bench.later(() => database.close());
  return database;
}

export async function timesOf(count: number, work: (index: number) => Promise<unknown>) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const start = performance.now();
    await work(index);
    times.push(performance.now() - start);
  }
  return times;
}
