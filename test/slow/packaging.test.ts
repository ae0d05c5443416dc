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

/** It compiles only if the types are exact: each expected error must be one. */
const PROGRAM = `
  import { crawl, defineConfig, definePlugin, open, type Row } from 'crawlfleet';
  const config = defineConfig({ name: 'typed', scope: 'host', delay: '10ms', maxPages: null });
  definePlugin({ name: 'shop', extract: (page) => ({ name: page.$('h1').text(), depth: page.depth + 1 }) });
  for await (const row of crawl(process.argv[2]!, { name: config.name, dataDir: 'typed', with: ['links'] })) {
    const whole: Row = row;
    console.log(whole.title, row.links.length, typeof row.cursor.length);
    // @ts-expect-error
    row.markdown;
  }
  const client = await open({ dataDir: 'typed' });
  for await (const row of client.export('typed', { columns: ['state'] })) {
    console.log(row.state);
    // @ts-expect-error
    row.title;
  }
  console.log((await client.status('typed')).counts.done);
  await client.close();
  export const mistakes = () => [
    // @ts-expect-error
    crawl('a', { name: 'a', maxPage: 1 }),
    // @ts-expect-error
    crawl('a', { scope: 'planet' }),
    // @ts-expect-error
    crawl('a', { delay: 500 }),
    // @ts-expect-error
    client.export('a', { state: 'finished' }),
  ];`;

const SOURCES = {
  "npm pack's tarball": async (folder: string) => {
    await npm(ROOT, 'run', 'build:types');
    const packed = await npm(ROOT, 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder);
    return path.join(folder, packed.trim().split('\n').at(-1)!);
  },
  'a git URL': async () => `git+${pathToFileURL(ROOT).href}`,
};

// Each installs from the registry, which takes a minute.
test.skipIf(process.env.CI !== 'true').each(Object.entries(SOURCES))(
  'crawls, as a command and from a strict TypeScript program, when installed from %s',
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

    fs.writeFileSync(path.join(folder, 'main.mts'), PROGRAM);
    const tsc = [process.execPath, path.join(ROOT, 'node_modules/typescript/bin/tsc')];
    const types = ['--types', 'node', '--typeRoots', path.join(ROOT, 'node_modules/@types')];
    const compiled = await commandLine({}, tsc).attempt(
      '--strict',
      '--module',
      'nodenext',
      ...types,
      path.join(folder, 'main.mts'),
    );
    expect(compiled).toMatchObject({ status: 0, stdout: '' });
    const program = commandLine({}, [process.execPath, path.join(folder, 'main.mjs')]);
    expect(await program.run(site.seed)).toBe('installed 0 number\ndone\n1\n');
  },
);

test.skipIf(!toolPath('node-24'))('crawls on Node 24', async () => {
  const web = await serveWeb({ hosts: 3, pages: 30, flaky: 0.05 });
  const cli = commandLine({}, [toolPath('node-24')!, BIN]);
  await cli.run('crawl', web.url(0), '--name', 'c', '--scope', 'all', '--delay', '0', '--allow-private');
  expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected());
});
