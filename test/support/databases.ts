// Databases for tests: embedded ones, and copies of a template on the run's shared Postgres.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLog } from '@crawlfleet/model';
import { openDatabase, type Database } from '@crawlfleet/store';
import { afterAll, afterEach, describe, inject } from 'vitest';
import { hasServers, runSql, TEMPLATE, withDatabase } from './servers.ts';

/** Adds a database to the shared Postgres, and returns its URL. It goes with the server, at the end of the run. */
export async function createDatabase({ migrated = true } = {}): Promise<string> {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await runSql(inject('postgresUrl'), `CREATE DATABASE ${name} TEMPLATE ${migrated ? TEMPLATE : 'template0'}`);
  const url = withDatabase(inject('postgresUrl'), name);
  // The installation's ID is the prefix of its keys in Redis, which tests share too.
  if (migrated) await runSql(url, `UPDATE crawlfleet.installation SET id = '${name}'`);
  return url;
}

/** For a test whose subject is not the database: Postgres, which opens far sooner, or else the embedded one. */
export async function anyDatabase(): Promise<string | undefined> {
  return hasServers ? createDatabase() : undefined;
}

/** Runs the same tests on both databases. Each `open()` gives a migrated, empty one, which is closed after the test. */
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
    tests(
      closingAfterEach(async () =>
        openDatabase({ databaseUrl: await createDatabase(), dataDir: '', create: true, log: silentLog }),
      ),
    );
  });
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
