// Runs once before the tests.
import buildDatabase from '../../scripts/build-database.mjs';
import { hasServers } from './servers.ts';

export default async function setUp(): Promise<void> {
  if (!hasServers) {
    const advice = 'install them with `apt-get install postgresql redis-server` or `brew install postgresql redis`';
    if (process.env.CI === 'true') throw new Error(`The tests need Postgres and Redis: ${advice}.`);
    console.warn(`Skipping the tests that need Postgres and Redis: ${advice}.`);
  }
  await buildDatabase();
}
