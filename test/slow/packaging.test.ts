import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, commandLine, ROOT } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { page, serveSite } from '../support/site.ts';
import { toolPath } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const npm = async (cwd: string, ...args: string[]) => (await promisify(execFile)('npm', args, { cwd })).stdout;

const SOURCES = {
  "npm pack's tarball": async (folder: string) => {
    const packed = await npm(ROOT, 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder);
    return path.join(folder, packed.trim().split('\n').at(-1)!);
  },
  'a git URL': async () => `git+${pathToFileURL(ROOT).href}`,
};

// Each installs from the registry, which takes a minute.
test.skipIf(process.env.CI !== 'true').each(Object.entries(SOURCES))(
  'crawls when installed from %s',
  { timeout: 400_000 },
  async (_, sourceIn) => {
    const folder = scratchFolder();
    fs.writeFileSync(path.join(folder, 'package.json'), '{}');
    await npm(folder, 'install', '--no-audit', '--no-fund', '--prefer-offline', await sourceIn(folder));
    const cli = commandLine({}, [path.join(folder, 'node_modules/.bin/crawlfleet')]);
    const site = await serveSite({ '/': page('installed') });
    await cli.run('crawl', site.seed, '--name', 'c', '--extract', 'name=title');
    expect(await cli.rows('c', '--with', 'markdown')).toMatchObject([
      { title: 'installed', fields: { name: ['installed'] }, markdown: '' },
    ]);
  },
);

test.skipIf(!toolPath('node-24'))('crawls on Node 24', async () => {
  const web = await serveWeb({ hosts: 3, pages: 30, flaky: 0.05 });
  const cli = commandLine({}, [toolPath('node-24')!, BIN]);
  await cli.run('crawl', web.url(0), '--name', 'c', '--scope', 'all', '--delay', '0', '--allow-private');
  expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected());
});
