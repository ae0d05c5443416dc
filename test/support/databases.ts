// Runs the same tests on the embedded database and on Postgres.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLog } from '@crawlfleet/model';
import { openDatabase, type Database } from '@crawlfleet/store';
import pg from 'pg';
import { afterAll, afterEach, describe } from 'vitest';
import { hasServers, startPostgres, type TestServer } from './servers.ts';

/** Each `open()` gives a migrated, empty database, which is closed after the test. */
export function describeDatabases(name: string, tests: (open: () => Promise<Database>) => void): void {
  describe(`${name} (embedded)`, () => {
    const folders: string[] = [];
    afterAll(() => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));
    tests(
      closingAfterEach(() => {
        const dataDir = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-test-'));
        folders.push(dataDir);
        return openDatabase({ databaseUrl: undefined, dataDir, create: true, log: silentLog });
      }),
    );
  });

  describe.skipIf(!hasServers)(`${name} (Postgres)`, () => {
    let server: Promise<TestServer> | undefined;
    afterAll(async () => (await server)?.stop());
    tests(
      closingAfterEach(async () => {
        const databaseUrl = await createDatabase(await (server ??= startPostgres()));
        return openDatabase({ databaseUrl, dataDir: '', create: true, log: silentLog });
      }),
    );
  });
}

let created = 0;

/** Adds a database to a server, and returns its URL. */
export async function createDatabase(server: TestServer, options = ''): Promise<string> {
  const name = `test_${++created}`;
  const client = new pg.Client(server.url);
  await client.connect();
  await client.query(`create database ${name} ${options}`).finally(() => client.end());
  const url = new URL(server.url);
  url.pathname = name;
  return url.href;
}

function closingAfterEach(open: () => Promise<Database>): () => Promise<Database> {
  const opened: Database[] = [];
  afterEach(() => Promise.all(opened.splice(0).map((database) => database.close())));
  return async () => {
    const database = await open();
    opened.push(database);
    return database;
  };
}
