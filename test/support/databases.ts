// Databases for tests: embedded ones, and copies of a template on the run's shared Postgres.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { beforeAll, describe, inject, onTestFinished } from 'vitest';
import { openDatabase, type Database } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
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

/** The slow suite runs some of the quick suite's files again, on the embedded database. */
export const ANY_DATABASE = hasServers && process.env.TEST_DATABASE !== 'embedded' ? 'Postgres' : 'embedded';

/** For a test whose subject is not the database: Postgres, which opens far sooner, or else the embedded one. */
export async function anyDatabase(): Promise<string | undefined> {
  return ANY_DATABASE === 'Postgres' ? createDatabase() : undefined;
}

const KINDS = ['embedded', 'Postgres'] as const;

async function openEmpty(kind: (typeof KINDS)[number]) {
  const dataDir = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-test-'));
  const databaseUrl = kind === 'Postgres' ? await createDatabase() : undefined;
  const database = await openDatabase({ databaseUrl, dataDir, create: true, log: silentLog });
  const remove = () => database.close().finally(() => fs.rmSync(dataDir, { recursive: true, force: true }));
  return { database, remove };
}

/** Runs the same tests on both databases. Each `open()` gives a migrated, empty one, which is closed after the test. */
export function describeDatabases(name: string, tests: (open: () => Promise<Database>) => void): void {
  for (const kind of KINDS) {
    describe.skipIf(kind === 'Postgres' && !hasServers)(`${name} (${kind})`, () => {
      tests(async () => {
        const { database, remove } = await openEmpty(kind);
        onTestFinished(remove);
        return database;
      });
    });
  }
}

/** The same, with one database for the whole group, since an embedded one takes a second to open. */
export function describeSharedDatabases(name: string, tests: (database: Database) => void): void {
  for (const kind of KINDS) {
    describe.skipIf(kind === 'Postgres' && !hasServers)(`${name} (${kind})`, () => {
      const shared = {} as Database;
      beforeAll(async () => {
        const { database, remove } = await openEmpty(kind);
        Object.assign(shared, database);
        return remove;
      });
      tests(shared);
    });
  }
}
