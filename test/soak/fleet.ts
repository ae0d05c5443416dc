import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Client } from '@crawlfleet/crawlfleet';
import pg from 'pg';
import { GeneratedWeb } from '../support/generated-web.mjs';
import { startPostgres, startRedis } from '../support/servers.ts';
import { Link } from './link.ts';
import { DIST, Worker } from './worker.ts';

const ROLES = [
  { count: 2, args: ['scheduler'] },
  { count: 2, args: ['fetcher'] },
  { count: 3, args: ['parser', '--threads', '1'] },
];

export type Fleet = Awaited<ReturnType<typeof setUpFleet>>;

/** Servers, a web, a client for commands, and workers that are yet to be started. */
export async function setUpFleet(folder: string, hosts: number, fail: (error: Error) => void) {
  const nameOf = (host: number) => `soak${host}.localhost`;
  const [postgres, redis, web] = await Promise.all([
    startPostgres(),
    startRedis(),
    new GeneratedWeb({ hosts, pages: 8, links: 4, flaky: 0.02, nameOf }).listen(),
  ]);
  const archive = path.join(folder, 'archive');
  const archiveUrl = pathToFileURL(archive).href;
  const library = await import(pathToFileURL(path.join(DIST, 'library.js')).href);
  const client: Client = await library.open({ databaseUrl: postgres.url, redisUrl: redis.url, archiveUrl });

  const workers: Worker[] = [];
  for (const { count, args } of ROLES) {
    for (let number = 1; number <= count; number++) {
      const links = { postgres: await new Link(postgres.url).listen(), redis: await new Link(redis.url).listen() };
      workers.push(new Worker({ name: `${args[0]}-${number}`, args, links, archiveUrl, logFolder: folder, fail }));
    }
  }

  const pool = new pg.Pool({ connectionString: postgres.url, options: '-c search_path=crawlfleet' });
  pool.on('error', () => {});

  /** Gives a command again while a server is away, as an operator would. Any other error is a failure. */
  async function command<Result>(run: (client: Client) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await run(client);
      } catch (error) {
        if (!(error instanceof library.UnavailableError)) throw error;
        await sleep(250);
      }
    }
  }

  async function query(statement: string, values: unknown[] = []) {
    for (;;) {
      try {
        return (await pool.query(statement, values)).rows;
      } catch (error) {
        // Class 57 is a server that is stopping or starting.
        if (error instanceof pg.DatabaseError && !error.code?.startsWith('57')) throw error;
        await sleep(250);
      }
    }
  }

  async function close() {
    await Promise.all(workers.map((worker) => worker.close()));
    web.close();
    await Promise.all([postgres.stop(), redis.stop()]);
  }

  return { postgres, redis, web, archive, workers, command, query, close };
}
