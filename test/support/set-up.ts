// Runs once before the tests, which `npm test` has built dist/ for.
import { hasServers } from './servers.ts';
import { hasChromium, toolPath, TOOLS } from './tools.ts';

export default function setUp(): void {
  if (!hasServers) {
    const advice = 'install them with `apt-get install postgresql redis-server` or `brew install postgresql redis`';
    if (process.env.CI === 'true') throw new Error(`The tests need Postgres and Redis: ${advice}.`);
    console.warn(`Skipping the tests that need Postgres and Redis: ${advice}.`);
  }
  if (!hasChromium) {
    const advice = 'install it with `apt-get install chromium`, or name a browser in CHROMIUM';
    if (process.env.CI === 'true') throw new Error(`The tests need Chromium: ${advice}.`);
    console.warn(`Skipping the tests that need Chromium: ${advice}.`);
  }
  const missing = TOOLS.filter((name) => !toolPath(name)).join(', ');
  if (missing && process.env.CI === 'true') throw new Error(`The tests need ${missing}, which .ci/run installs.`);
  if (missing) console.warn(`Skipping the tests that need ${missing}, which .ci/run installs.`);
}
