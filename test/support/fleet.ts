import { silentLog } from '@crawlfleet/model';
import { openDatabase, requireCrawl } from '@crawlfleet/store';
import { expect, onTestFinished } from 'vitest';
import { commandLine } from './cli.ts';
import { expectCountersRight } from './counters.ts';
import { startPostgres, startRedis, type ServerOptions } from './servers.ts';

/** Private servers, and the command line pointed at them. */
export async function startServers(options: ServerOptions = {}, more: Record<string, string> = {}) {
  const [postgres, redis] = await Promise.all([startPostgres(options), startRedis(options)]);
  onTestFinished(() => postgres.stop().then(() => redis.stop()));
  const trust = options.tls ? { NODE_EXTRA_CA_CERTS: redis.caFile } : {};
  const env = { CRAWLFLEET_DATABASE_URL: postgres.url, CRAWLFLEET_REDIS_URL: redis.url, ...trust, ...more };
  const cli = commandLine(env);
  return {
    postgres,
    redis,
    env,
    cli,
    /** Waits for a crawl's end, checks its counters, and gives its rows. */
    finish: async (name: string) => {
      const database = await openDatabase({ databaseUrl: postgres.url, dataDir: '', create: false, log: silentLog });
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
