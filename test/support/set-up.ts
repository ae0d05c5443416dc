// Runs once before the tests, which `npm test` has built dist/ for. It starts the servers that they share.
import type { TestProject } from 'vitest/node';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { hasServers, runSql, startPostgres, startRedis, TEMPLATE, withDatabase } from './servers.ts';
import { reportMissing } from './tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
    redisUrl: string;
  }
}

// Nothing here has to outlive a crash.
const POSTGRES_SETTINGS = { synchronous_commit: 'off', full_page_writes: 'off', max_connections: '200' };

export default async function setUp(project: TestProject) {
  // The crawls within a test's process would otherwise go through this machine's proxy.
  for (const name of ['no_proxy', 'NO_PROXY'])
    process.env[name] = ['localhost', '127.0.0.1', process.env[name]].filter(Boolean).join();

  if (!hasServers) {
    const advice = 'Install them with `apt-get install postgresql redis-server` or `brew install postgresql redis`.';
    return reportMissing('Postgres and Redis', advice);
  }
  const [postgres, redis] = await Promise.all([startPostgres({ settings: POSTGRES_SETTINGS }), startRedis()]);
  await runSql(postgres.url, `CREATE DATABASE ${TEMPLATE}`);
  const databaseUrl = withDatabase(postgres.url, TEMPLATE);
  await (await openDatabase({ databaseUrl, dataDir: '', create: true, log: silentLog })).close();
  project.provide('postgresUrl', postgres.url);
  project.provide('redisUrl', redis.url);
  return () => postgres.stop().then(() => redis.stop());
}
