import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { makeCertificate } from '../support/certificates.mjs';
import { createDatabase } from '../support/databases.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers, runSql, startPostgres, withDatabase, type TestServer } from '../support/servers.ts';

async function open(databaseUrl: string, log = silentLog) {
  const database = await openDatabase({ databaseUrl, dataDir: '', create: true, log });
  onTestFinished(() => database.close());
  return database;
}

/** `tls`, `plain`, or the code of the error. */
async function outcomeOf(url: string): Promise<string> {
  return open(url).then(
    async (database) => {
      const rows = await database.query('select from pg_stat_ssl where pid = pg_backend_pid() and ssl');
      return rows.length > 0 ? 'tls' : 'plain';
    },
    (error) => error.code,
  );
}

describe.skipIf(!hasServers)('a database URL', () => {
  let server: TestServer;
  let tlsOnly: string;
  beforeAll(async () => {
    server = await startPostgres({ tls: true });
    tlsOnly = server.url.split('?')[0];
  });
  afterAll(() => server.stop());
  afterEach(() => void vi.unstubAllEnvs());

  test.each([
    ['', {}, 'tls', 'plain'],
    ['sslmode=disable', {}, 'database_forbidden', 'plain'],
    ['sslmode=allow', {}, 'tls', 'plain'],
    ['sslmode=prefer', {}, 'tls', 'plain'],
    ['sslmode=require', {}, 'tls', 'database_tls'],
    ['sslmode=no-verify', {}, 'tls', 'database_tls'],
    ['sslmode=verify-ca', {}, 'bad_database_url', 'bad_database_url'],
    ['sslmode=verify-full', {}, 'database_tls', 'database_tls'],
    ['sslmode=requir', {}, 'bad_database_url', 'bad_database_url'],
    ['ssl=true', {}, 'database_tls', 'database_tls'],
    ['sslrootcert=system', {}, 'database_tls', 'database_tls'],
    ['sslrootcert=system&sslmode=require', {}, 'bad_database_url', 'bad_database_url'],
    ['', { PGSSLMODE: 'require' }, 'tls', 'database_tls'],
    ['sslmode=prefer', { PGSSLMODE: 'verify-full' }, 'tls', 'plain'],
  ])('with "%s" and %o gives %s where TLS is needed, and %s where there is none', async (query, env, ...expected) => {
    const plain = await createDatabase();
    vi.stubEnv('HOME', scratchFolder());
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    expect([await outcomeOf(`${tlsOnly}?${query}`), await outcomeOf(`${plain}?${query}`)]).toEqual(expected);
  });

  test('has only its %XX decoded, so a + stays', async () => {
    await runSql(server.url, `CREATE ROLE "c+d" LOGIN PASSWORD 'a+b c'`);
    await runSql(server.url, 'CREATE DATABASE "e+f/g" OWNER "c+d"');
    const query = 'user=c+d&password=a+b%20c&options=-c%20my.note=1+2%2B3';
    const database = await open(`postgres://${new URL(server.url).host}/e%2Bf%2Fg?${query}`);
    const names = `select current_user as role, current_database() as name, current_setting('my.note') as note`;
    expect(await database.query(names)).toEqual([{ role: 'c+d', name: 'e+f/g', note: '1+2+3' }]);
  });

  test('finds the authority where psql does, and checks the name only for verify-full', async () => {
    const home = scratchFolder();
    vi.stubEnv('HOME', home);
    fs.mkdirSync(path.join(home, '.postgresql'));
    fs.writeFileSync(path.join(home, '.postgresql/root.crt'), makeCertificate(home, 'other').cert);
    expect(await outcomeOf(`${tlsOnly}?sslmode=require`)).toBe('database_tls');
    vi.stubEnv('PGSSLROOTCERT', server.caFile);
    expect(await outcomeOf(`${tlsOnly}?sslmode=verify-full`)).toBe('tls');
    const misnamed = `${tlsOnly}?host=other.localhost&hostaddr=127.0.0.1`;
    expect(await outcomeOf(`${misnamed}&sslmode=verify-ca`)).toBe('tls');
    expect(await outcomeOf(`${misnamed}&sslmode=verify-full`)).toBe('database_tls');
  });

  test('takes the database from dbname, and names the parameters that it ignores', async () => {
    const url = await createDatabase();
    const name = new URL(url).pathname.slice(1);
    const warn = vi.fn();
    const database = await open(`${withDatabase(url, 'postgres')}?dbname=${name}&schema=public`, {
      ...silentLog,
      warn,
    });
    expect(await database.query('select current_database() as name')).toEqual([{ name }]);
    expect(warn.mock.calls).toEqual([[{ ignored: ['schema'] }, expect.any(String)]]);
  });

  test("is not held to the database's time limits, and a cancelled statement is worth retrying", async () => {
    const url = await createDatabase();
    const alter = `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET`;
    await runSql(url, `${alter} statement_timeout = '200ms'; ${alter} lock_timeout = '1ms'`);
    const database = await open(url);
    const hold = () => database.query('select pg_advisory_xact_lock(1), pg_sleep(0.3)');
    await Promise.all([hold(), hold()]);
    await expect(database.query('select pg_cancel_backend(pg_backend_pid()), pg_sleep(5)')).rejects.toMatchObject({
      name: 'UnavailableError',
    });
  });
});
