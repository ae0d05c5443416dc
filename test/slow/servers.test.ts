// Postgres and Redis as operators run them.
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseLines } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { fleetOn } from '../support/fleet.ts';
import {
  freePort,
  hasServers,
  runSql,
  startPgBouncer,
  startPostgres,
  startRedis,
  startSentinel,
  withDatabase,
  type TestServer,
} from '../support/servers.ts';
import { toolPath } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const pgbouncer = toolPath('pgbouncer');

async function forTest(starting: Promise<TestServer>) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** Runs `fault` in the middle of a fleet's crawl. Every page must arrive, and every worker live on. */
async function crawlThrough({ cli, finish }: ReturnType<typeof fleetOn>, fault: (logs: () => string) => Promise<void>) {
  const web = await serveWeb({ hosts: 2, pages: 100 });
  await cli.run('crawl', ...web.seeds, '--name', 'c', '--delay', '40ms', '--timeout', '2s', '--detach');
  const workers = ['scheduler', 'fetcher', 'parser'].map((role) => cli.start(role));
  const logs = () => workers.map(({ output }) => output.stderr).join('');
  await expect.poll(() => logs().match(/is running/g)).toHaveLength(3);
  await expect.poll(() => web.distinct).toBeGreaterThan(20);
  await fault(logs);
  await expect.poll(() => web.distinct, { timeout: 60_000 }).toBe(web.size);
  const rows = await finish('c');
  expect(titlesAndDepths(rows)).toEqual(web.expected([0, 100]));
  expect(rows).toHaveLength(web.size);
  for (const worker of workers) expect(await worker.stop('SIGTERM')).toMatchObject({ status: 0 });
}

describe.skipIf(!hasServers)('a fleet', () => {
  test.skipIf(!pgbouncer)('behind PgBouncer goes on through a restart of Postgres', async () => {
    const postgres = await forTest(startPostgres());
    const { url } = await forTest(startPgBouncer(pgbouncer!, postgres.url));
    await crawlThrough(fleetOn(url), async (logs) => {
      await postgres.down();
      await expect.poll(() => new Set(logs().match(/"role":"\w+"(?=.*Waiting for it)/g)).size).toBe(3);
      await postgres.up();
    });
    const { stderr } = await fleetOn(withDatabase(url, 'other')).cli.attempt('status');
    expect(stderr).toContain('has no database "other"');
  });

  test.skipIf(!pgbouncer)('behind PgBouncer in transaction mode stops, and names the cause', async () => {
    const postgres = await forTest(startPostgres());
    const { url } = await forTest(startPgBouncer(pgbouncer!, postgres.url, 'transaction'));
    const web = await serveWeb({ hosts: 8, pages: 100 });
    const { status, stderr } = await fleetOn(url).cli.attempt('crawl', ...web.seeds, '--delay', '0');
    expect([status, stderr]).toEqual([1, expect.stringContaining('put it in session mode')]);
  });

  test('moves to a promoted standby', async () => {
    const primary = await forTest(startPostgres());
    const standby = await forTest(startPostgres({ standbyOf: primary.url }));
    await runSql(primary.url, `ALTER SYSTEM SET synchronous_standby_names = '*'`);
    await runSql(primary.url, 'SELECT pg_reload_conf()');
    const hosts = [standby, primary].map(({ url }) => new URL(url).host).join();
    await crawlThrough(fleetOn(`postgres://postgres@${hosts}/postgres`), async (logs) => {
      await primary.down();
      await expect.poll(logs).toContain('Waiting for it');
      await runSql(standby.url, 'SELECT pg_promote()');
    });
  });

  test('runs on Redis in cluster mode, and refuses several shards', async () => {
    const startNode = async (firstSlot: number, lastSlot: number) => {
      const busPort = String(await freePort('127.0.0.1'));
      const { url } = await forTest(startRedis({ settings: { 'cluster-enabled': 'yes', 'cluster-port': busPort } }));
      const client = new Redis(url);
      onTestFinished(() => client.disconnect());
      await client.call('CLUSTER', 'ADDSLOTSRANGE', firstSlot, lastSlot);
      return { url, busPort, client };
    };
    const [whole, left, right] = await Promise.all([startNode(0, 16_383), startNode(0, 99), startNode(100, 16_383)]);
    await left.client.call('CLUSTER', 'MEET', '127.0.0.1', new URL(right.url).port, right.busPort);
    await expect.poll(() => whole.client.cluster('INFO')).toContain('cluster_state:ok');

    await crawlThrough(fleetOn(await createDatabase(), whole.url), async () => {});

    await expect.poll(() => left.client.cluster('INFO')).toContain('cluster_size:2');
    const refused = await fleetOn(await createDatabase(), left.url).cli.attempt('fetcher');
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('a cluster of 2 shards') });
  });

  test('logs as JSON what a library prints', async () => {
    const { url } = await forTest(startRedis());
    const client = new Redis(url);
    // ioredis prints a warning when it may not use INFO.
    await client.acl('SETUSER', 'default', '-info').finally(() => client.disconnect());
    const worker = fleetOn(await createDatabase(), url).cli.start('scheduler');
    await expect.poll(() => worker.output.stderr).toContain('is running');
    expect(parseLines((await worker.stop('SIGTERM')).stderr)).toContainEqual(
      expect.objectContaining({ source: 'console', msg: expect.stringContaining('INFO') }),
    );
  });

  test('refuses a Sentinel', async () => {
    const { url } = await forTest(startSentinel());
    const refused = await fleetOn(await createDatabase(), url).cli.attempt('fetcher');
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('is a Sentinel') });
  });
});
