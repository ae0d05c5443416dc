// Workers of the last release, built from its commit, on a database that this version migrates under them.
import { execFile, spawnSync } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { fleetOn } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const RELEASE = '8d6f352';
const hasRelease = spawnSync('git', ['cat-file', '-e', RELEASE], { cwd: ROOT }).status === 0;

/** `RELEASED_BIN` names a build that is there already. Making one installs from the registry, which takes a minute. */
async function releasedProgram() {
  if (process.env.RELEASED_BIN) return [process.execPath, process.env.RELEASED_BIN];
  const cwd = scratchFolder();
  const script = `git -C "$1" archive ${RELEASE} | tar -x && npm ci --ignore-scripts --no-audit --prefer-offline && npm run build`;
  await promisify(execFile)('sh', ['-c', script, 'sh', ROOT], { cwd });
  return [process.execPath, path.join(cwd, 'dist/crawlfleet.js')];
}

test.skipIf(!hasServers || !hasRelease || (process.env.CI !== 'true' && !process.env.RELEASED_BIN))(
  'released workers stop with the upgrade message, and new ones finish their crawl',
  { timeout: 400_000 },
  async () => {
    const { env, cli, finish } = fleetOn(await createDatabase({ migrated: false }));
    const released = commandLine(env, await releasedProgram());
    const web = await serveWeb({ hosts: 4, pages: 150 });
    await released.run('crawl', ...web.seeds, '--name', 'c', '--scope', 'all', '--delay', '50ms', '--detach');
    const roles = ['scheduler', 'fetcher', 'parser'];
    const old = roles.map((role) => released.start(role));
    await expect.poll(async () => (await released.status('c')).counts.done).toBeGreaterThan(40);

    for (const role of roles) cli.start(role);
    for (const { result } of old) {
      expect(await result).toMatchObject({ status: 1, stderr: expect.stringMatching(/upgrade crawlfleet\.\n$/) });
    }
    expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 150, 300, 450]));
  },
);
