// The three roles within the test's process.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { openArchives } from '@crawlfleet/archive';
import { addSeeds, crawlReport, whyUrl, type Context } from '@crawlfleet/client';
import { crawlById, listWorkers, openDatabase, removeWorkers, type Crawl } from '@crawlfleet/database';
import { startFetcher } from '@crawlfleet/fetcher';
import { createCrawl } from '@crawlfleet/frontier';
import { noMeter, silentLog, type Settings } from '@crawlfleet/model';
import { startParser } from '@crawlfleet/parser';
import { streamRows } from '@crawlfleet/queries';
import { localQueues } from '@crawlfleet/queue';
import { startScheduler } from '@crawlfleet/scheduler';
import { installDatabaseClock } from './clocks.ts';
import { expectCountersRight } from './counters.ts';
import { ANY_DATABASE, createDatabase } from './databases.ts';
import { killable } from './killable.ts';
import { hasServers } from './servers.ts';

export type Engine = Awaited<ReturnType<typeof startEngine>>;

let crawls = 0;

export async function startEngine(
  databaseUrl?: string,
  { parser = {}, archiveUrl = undefined as string | undefined, movableClock = false } = {},
) {
  const dataDir = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-test-'));
  const database = await openDatabase({ databaseUrl, dataDir, create: true, log: silentLog });
  const clock = movableClock ? await installDatabaseClock(database) : undefined;
  const archives = openArchives({ database, dataDir, archiveUrl });
  const queues = { ...localQueues(silentLog), boardAdapters: async () => null };
  const errors: unknown[] = [];
  const log = { ...silentLog, error: (fields: object) => errors.push(fields) };
  const services = { database, archives, queues, log, meter: noMeter, access: 'local' as const };
  async function startRoles() {
    const connection = killable(database);
    const own = { ...services, database: connection.database, log: { ...log } };
    const reader = await startParser(own, parser);
    const roles = [reader, await startFetcher(own, { readAhead: reader.readAhead }), await startScheduler(own)];
    const ended = Promise.all(roles.map((role) => role.ended));
    const stop = () => roles.forEach((role) => role.stop());
    async function kill() {
      own.log.error = () => {};
      ended.catch(() => {});
      stop();
      await connection.kill();
    }
    return { ended, stop, kill };
  }
  let roles = await startRoles();

  async function start(seeds: string | string[], settings: Partial<Settings> = {}, trusted = true) {
    const crawl = (await createCrawl(database, `crawl-${++crawls}`, { delay: 0, allowPrivate: true, ...settings }))!;
    await addSeeds({ ...services, access: trusted ? 'local' : 'public' }, crawl, {
      name: crawl.name,
      urls: [seeds].flat(),
    });
    return handleOf(services, crawl, roles.ended, errors);
  }

  return {
    ...services,
    clock,
    start,
    crawl: async (...args: Parameters<typeof start>) => (await start(...args)).finish(),
    errors,
    rolesEnded: () => roles.ended,
    /** As `kill -9` and a new start on the same machine. */
    async killAndRestart() {
      await roles.kill();
      await removeWorkers(
        database,
        (await listWorkers(database)).map(({ id }) => id),
      );
      roles = await startRoles();
    },
    async stop() {
      roles.stop();
      await roles.ended;
      await archives.close();
      await database.close();
      fs.rmSync(dataDir, { recursive: true, force: true });
    },
  };
}

function handleOf(context: Context, crawl: Crawl, rolesEnded: Promise<unknown>, errors: unknown[]) {
  const { database } = context;
  const current = async () => (await crawlById(database, crawl.id))!;
  const handle = {
    crawl,
    current,
    status: async () => crawlReport(context, await current()),
    why: async (url: string) => whyUrl(context, await current(), url),
    rows: async () => {
      const rows = [];
      for await (const chunk of streamRows(database, crawl.id, {})) rows.push(...chunk.map(({ row }) => row));
      return rows;
    },
    /** By path, or by URL on other origins: the title of a page that is done, else its error's code or its state. */
    async outcomes(origin: string) {
      return Object.fromEntries(
        (await handle.rows()).map(({ url, state, title, error }) => [
          url.replace(origin, ''),
          error?.split(':')[0] ?? (state === 'done' ? title : state),
        ]),
      );
    },
    finish: async () => {
      await Promise.race([
        rolesEnded,
        expect.poll(async () => errors[0] ?? (await current()).state, { interval: 25 }).not.toBe('running'),
      ]);
      expect(errors).toEqual([]);
      await expectCountersRight(database, crawl.id);
      return handle;
    },
  };
  return handle;
}

const KINDS = { embedded: ['embedded'], both: ['embedded', 'Postgres'], any: [ANY_DATABASE] };

/**
 * One engine for all the tests of a group, whose crawls keep apart by their hosts. A group that tests SQL runs on `both`
 * databases, and any other on `any`.
 */
export function describeEngine(name: string, on: keyof typeof KINDS, tests: (engine: Engine) => void): void {
  for (const kind of KINDS[on]) {
    describe.skipIf(kind === 'Postgres' && !hasServers)(`${name} (${kind})`, () => {
      const engine = {} as Engine;
      beforeAll(async () => {
        Object.assign(engine, await startEngine(kind === 'Postgres' ? await createDatabase() : undefined));
      });
      afterAll(() => engine.stop());
      tests(engine);
    });
  }
}
