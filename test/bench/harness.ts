import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { GeneratedWeb } from '../support/generated-web.mjs';
import { freePort, startPostgres, startRedis } from '../support/servers.ts';
import { realistic } from './pages.ts';
import { memoryOf, ownCpuOf } from './processes.ts';

declare const PROJECT_ROOT: string;
export const ROOT = PROJECT_ROOT;
export const FLAT_OUT = ['--delay', '0', '--connections-per-host', '8'];

export const LISTS_STATEMENTS = Boolean(process.env.BENCH_STATEMENTS);
const SLOWEST_STATEMENTS = `
  SELECT total_exec_time::integer AS ms, calls::integer, (shared_blks_hit + shared_blks_read)::float8 AS blocks,
    shared_blks_read::float8 AS read, (wal_bytes / 1e6)::integer AS "WAL MB",
    left(regexp_replace(query, '\\s+', ' ', 'g'), 70) AS statement
  FROM public.pg_stat_statements ORDER BY total_exec_time DESC LIMIT 20`;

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

/** For what a long scenario knows before its end. */
export const progress = (line: string) => console.error(`  ${line}`);

export const rounded = (value: number) => Number(value.toPrecision(3));

/** What one run of a scenario has set up. */
export class Bench {
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-bench-'));
  readonly env: NodeJS.ProcessEnv = { PATH: process.env.PATH, CRAWLFLEET_LOG_LEVEL: 'warn' };
  /** Of the servers that were started last. */
  serverPids: { postgres?: number; redis?: number } = {};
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
    for (let undo; (undo = this.#undo.pop());) await undo();
  }

  async web(options: ConstructorParameters<typeof GeneratedWeb>[0]) {
    const web = await new GeneratedWeb({ links: 56, dress: realistic, ...options }).listen();
    this.later(() => web.close());
    return web;
  }

  /** Points the commands at a new Postgres, with its default durability, and a new Redis. */
  async servers(more: Record<string, string> = {}) {
    const settings = {
      fsync: 'on',
      ...(LISTS_STATEMENTS && { shared_preload_libraries: 'pg_stat_statements' }),
      ...more,
    };
    const [postgres, redis] = await Promise.all([startPostgres({ settings }), startRedis()]);
    Object.assign(this.env, { CRAWLFLEET_DATABASE_URL: postgres.url, CRAWLFLEET_REDIS_URL: redis.url });
    this.serverPids = { postgres: postgres.pid(), redis: redis.pid() };
    const client = new pg.Client({ connectionString: postgres.url, options: '-c search_path=crawlfleet' });
    await client.connect();
    this.later(() => client.end().then(() => Promise.all([postgres.stop(), redis.stop()])));
    if (LISTS_STATEMENTS) {
      await client.query('CREATE EXTENSION pg_stat_statements SCHEMA public');
      this.later(async () => console.table((await client.query(SLOWEST_STATEMENTS)).rows));
    }
    return async (statement: string) => (await client.query(statement)).rows;
  }

  file(name: string, content: string) {
    fs.writeFileSync(path.join(this.folder, name), content);
    return path.join(this.folder, name);
  }

  /** `read` makes the result's `output` of the command's. */
  start(command: string[], read: (stdout: Readable) => Promise<string> = text) {
    const child = spawn(command[0], command.slice(1), {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [start, cpuBefore] = [performance.now(), othersCpu()];
    let [megabytes, ownCpuMs] = [0, 0];
    const watch = setInterval(() => {
      megabytes = Math.max(megabytes, memoryOf(child.pid, 'VmHWM'));
      ownCpuMs = Math.max(ownCpuMs, ownCpuOf(child.pid));
    }, 25);
    const result = Promise.all([read(child.stdout), once(child, 'exit')]).then(([output, [status]]) => {
      clearInterval(watch);
      return {
        status,
        output,
        seconds: (performance.now() - start) / 1000,
        cpu: othersCpu() - cpuBefore,
        ownCpuMs,
        megabytes,
      };
    });
    this.later(() => (child.kill(), result));
    return { child, result };
  }

  async run(command: string[], read?: (stdout: Readable) => Promise<string>) {
    const result = await this.start(command, read).result;
    if (result.status !== 0) throw new Error(`${command.slice(0, 3).join(' ')} ended with status ${result.status}.`);
    return result;
  }

  /** Starts `serve` on a free port. */
  async serve(...flags: string[]) {
    const url = `http://127.0.0.1:${await freePort('127.0.0.1')}`;
    const { child } = this.start(crawlfleet('serve', '--port', new URL(url).port, ...flags));
    while (!(await fetch(`${url}/healthz`).catch(() => null))) {
      if (child.exitCode !== null) throw new Error(`serve ended with status ${child.exitCode}.`);
      await sleep(100);
    }
    return { url, pid: child.pid };
  }

  crawl(name: string, seeds: string[], flags: string[]) {
    return this.run(
      crawlfleet('crawl', '--name', name, '--seeds', this.file('seeds', seeds.join('\n')), '--allow-private', ...flags),
    );
  }

  /** A figure counts only if every title is right. */
  async check(name: string, ...webs: GeneratedWeb[]) {
    const file = path.join(this.folder, 'titles.jsonl');
    await this.run(crawlfleet('export', name, '--columns', 'url,title', '--output', file));
    await checkTitles(file, webs);
  }
}

/** Checks that a JSON Lines export has each page of the webs once, with its title. Gives the number of its rows. */
export async function checkTitles(file: string, webs: GeneratedWeb[]) {
  const counts = webs.map((web) => new Uint8Array(web.size));
  let rows = 0;
  for await (const line of readline.createInterface(fs.createReadStream(file))) {
    rows++;
    const { url, title } = JSON.parse(line);
    const number = Number(/\d+$/.exec(title)?.[0]);
    const at = webs.findIndex((web) => number < web.size && web.url(number) === url && web.title(number) === title);
    if (at >= 0) counts[at][number]++;
  }
  for (const [at, web] of webs.entries()) {
    const number = counts[at].findIndex((count) => count !== 1);
    if (number >= 0) throw new Error(`${web.url(number)} is missing, repeated or has a wrong title.`);
  }
  return rows;
}

export const BUILD = path.resolve(process.env.BENCH_BUILD ?? path.join(ROOT, 'dist/crawlfleet.js'));

export const crawlfleet = (...args: string[]) => [process.execPath, BUILD, ...args];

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
