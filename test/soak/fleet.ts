import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Client } from '@crawlfleet/crawlfleet';
import pg from 'pg';
import type { GeneratedWeb } from '../support/generated-web.mjs';
import type { TestServer } from '../support/servers.ts';
import { DIST, type Worker } from './worker.ts';

export interface Place {
  folder: string;
  faultCount: number;
  fail: (error: Error) => void;
}

/** Servers, a web, and workers that are yet to be started. */
interface Layout {
  postgres: TestServer;
  redis: TestServer;
  web: GeneratedWeb;
  archiveUrl: string;
  workers: Worker[];
  /** Of every crawl. Times are in milliseconds. */
  settings: { delay: number; timeout: number; retries: number; render?: 'auto' };
  /** For the last line of a run. */
  figures: () => string[];
  close: () => unknown;
}

export interface Fleet extends Layout {
  command: <Result>(run: (client: Client) => Promise<Result>) => Promise<Result>;
  query: (statement: string, values?: unknown[]) => Promise<pg.QueryResultRow[]>;
  close: () => Promise<void>;
}

/** Adds a client for commands, and one for SQL. */
export async function fleetOf(layout: Layout): Promise<Fleet> {
  const { postgres, redis, web, archiveUrl, workers } = layout;
  const library = await import(pathToFileURL(path.join(DIST, 'library.js')).href);
  const client: Client = await library.open({ databaseUrl: postgres.url, redisUrl: redis.url, archiveUrl });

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
    await Promise.all([postgres.stop(), redis.stop(), layout.close()]);
  }

  return { ...layout, command, query, close };
}
