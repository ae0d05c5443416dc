import { expect, inject, onTestFinished } from 'vitest';
import { openDatabase, requireCrawl } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { commandLine } from './cli.ts';
import { expectCountersRight } from './counters.ts';
import { anyDatabase, createDatabase } from './databases.ts';
import { startPostgres, startRedis, type ServerOptions } from './servers.ts';

/** The command line on `anyDatabase`, which saves each command the second that the embedded one takes to open. */
export async function quickCommandLine(env: Record<string, string> = {}, program?: string[]) {
  const databaseUrl = await anyDatabase();
  return commandLine({ ...(databaseUrl && { CRAWLFLEET_DATABASE_URL: databaseUrl }), ...env }, program);
}

/** A new database on the shared Postgres, the shared Redis, and the command line pointed at them. */
export async function sharedServers(more: Record<string, string> = {}) {
  return fleetOn(await createDatabase(), inject('redisUrl'), more);
}

/** As `sharedServers`, but on servers of its own, for a test that stops them or needs them set up differently. */
export async function startServers(options: ServerOptions = {}, more: Record<string, string> = {}) {
  const [postgres, redis] = await Promise.all([startPostgres(options), startRedis(options)]);
  onTestFinished(() => postgres.stop().then(() => redis.stop()));
  const trust = options.tls ? { NODE_EXTRA_CA_CERTS: redis.caFile } : {};
  return { postgres, redis, ...fleetOn(postgres.url, redis.url, { ...trust, ...more }) };
}

export function fleetOn(databaseUrl: string, redisUrl = inject('redisUrl'), more: Record<string, string> = {}) {
  const env = { CRAWLFLEET_DATABASE_URL: databaseUrl, CRAWLFLEET_REDIS_URL: redisUrl, ...more };
  const cli = commandLine(env);
  return {
    databaseUrl,
    redisUrl,
    env,
    cli,
    /** Waits for a crawl's end, checks its counters, and gives its rows. */
    finish: async (name: string) => {
      const database = await openDatabase({ databaseUrl, dataDir: '', create: false, log: silentLog });
      try {
        await expect
          .poll(async () => (await requireCrawl(database, name)).state, { timeout: 150_000 })
          .toBe('finished');
        await expectCountersRight(database, (await requireCrawl(database, name)).id);
      } finally {
        await database.close();
      }
      return cli.rows(name, '--state', 'all');
    },
  };
}
