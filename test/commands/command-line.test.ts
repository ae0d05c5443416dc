import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { BIN, commandLine } from '../support/cli.ts';
import { quickCommandLine, sharedServers } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { freePort, hasServers } from '../support/servers.ts';
import { page, redirect, serveSite, text } from '../support/site.ts';
import { toolPath } from '../support/tools.ts';

test('explains why a crawl found little, and gives the same seeds the same name', async () => {
  const shell = await serveSite({ '/': text('<title>App</title><script src=app.js></script><div id=root></div>') });
  const [moved, linking] = [
    await serveSite({ '/': redirect(shell.seed) }),
    await serveSite({ '/': page('links', 'http://elsewhere.test/1', 'http://elsewhere.test/2') }),
  ];
  const cli = await quickCommandLine();
  fs.writeFileSync(path.join(cli.folder, 'seeds.txt'), `${linking.seed}\nftp://no\n${linking.origin}/missing\n`);
  const { stdout, stderr } = await cli.attempt('crawl', moved.seed, '--seeds', 'seeds.txt', '--allow-private');
  expect(stderr).toContain('seeds.txt, line 2: ');
  for (const part of [
    'widened the scope',
    '2 URLs on elsewhere.test; --scope all',
    'seems to need JavaScript',
    '/missing: It failed',
    '--format csv',
  ]) {
    expect(stdout).toContain(part);
  }
  const again = cli.start('crawl', '--seeds', '-');
  again.child.stdin.end([`${linking.origin}/missing`, moved.seed, linking.seed, moved.seed].join('\r\n'));
  expect((await again.result).stdout).toContain(`${stdout.split(' ')[0]} finished on`);
});

// These are the flags of util-linux's `script`.
test.runIf(process.platform === 'linux')(
  'shows live progress on a terminal, and passes on no escape sequence from a title',
  async () => {
    const site = await serveSite({ '/': page('evil &#27;[2J', '/a'), '/a': page('a') });
    const cli = await quickCommandLine({}, [toolPath('script')!, '--quiet', '--return', '/dev/null', '--command']);
    const screen = await cli.run(
      `"${process.execPath}" "${BIN}" crawl ${site.seed} --delay 500ms && "${process.execPath}" "${BIN}" search evil`,
    );
    expect(screen).toMatch(/\r\d done, \d queued, 0 failed, [\d.]+ pages\/s/);
    expect(screen).toContain('evil \ufffd[2J');
    expect(screen).not.toContain('"level"');
  },
);

test('retry and add name the flag that reaches what they leave', async () => {
  const site = await serveSite({
    '/robots.txt': text('User-agent: *\nDisallow: /no'),
    '/': page('home', '/no', '/a'),
    '/a': page('a'),
  });
  const cli = await quickCommandLine();
  await cli.run('crawl', site.seed, '--name', 'c', '--max-pages', '2');
  expect(await cli.run('retry', 'c')).toContain('retry c --code robots_disallowed');
  expect(await cli.run('add', 'c', `${site.origin}/late`)).toContain('crawl --name c --max-pages none');
});

test('controls a crawl, and exits 1 when no seed could be fetched', async () => {
  const site = await serveSite({ '/': page('home') });
  const cli = await quickCommandLine();
  expect(await cli.attempt('ban', site.seed)).toMatchObject({ status: 2, stderr: expect.stringContaining('Port ') });
  await cli.run('ban', `http://${site.host}/`);
  expect(await cli.attempt('crawl', site.seed, '--name', 'c')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('No seed could be fetched'),
  });
  expect(await cli.run('unban', site.host, '--crawl', 'c')).toContain('still banned');
  await cli.run('unban', site.host);
  await cli.run('pause', 'c');
  expect(await cli.run('set', 'c', '--delay', '0')).toBe('Changed --delay of c.\n');
  await cli.run('add', 'c', `${site.origin}/late`);
  expect(await cli.run('why', 'c', site.seed)).toContain('The crawl is paused');
  expect(await cli.run('resume', 'c')).toContain('No worker is running');
  await cli.run('crawl', '--name', 'c');
  site.routes['/late'] = page('late');
  expect(await cli.run('retry', 'c')).toContain('2 done');
  expect(await cli.run('recrawl', 'c')).toContain('0 new, 0 changed, 2 unchanged');
  expect(await cli.run('status')).toMatch(/^c +finished +2 /m);
  expect(await cli.attempt('delete', 'c')).toMatchObject({ status: 2 });
  expect(await cli.attempt('status', 'd')).toEqual({
    status: 1,
    stdout: '',
    stderr: 'crawlfleet: There is no crawl named "d".\n',
  });
});

test('refuses a data folder of another PGlite', async () => {
  const cli = commandLine();
  await cli.run('ban', 'example.test');
  fs.writeFileSync(path.join(cli.folder, 'crawlfleet-data/database/PGLITE_FORMAT'), '0.1');
  expect(await cli.attempt('status')).toMatchObject({ status: 1, stderr: expect.stringContaining('PGlite 0.1') });
});

test('a file: archive that this process cannot see is an error, before any request', async () => {
  const folder = scratchFolder();
  const cli = await quickCommandLine({ CRAWLFLEET_ARCHIVE_URL: pathToFileURL(folder).href });
  const site = await serveSite({ '*': page('home') });
  await cli.run('crawl', site.seed);
  fs.rmSync(folder, { recursive: true });
  expect(await cli.attempt('crawl', `${site.origin}/other`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('every worker must see the same storage'),
  });
  expect(site.paths()).toEqual(['/']);
});

test.each([
  ['crawl example.test --delay 5', 2, /--delay: .*5s/],
  ['crawl example.test --max-page 5', 2, /unknown option.*--max-pages/],
  ['crawl ftp://me:s3cret@example.test', 2, /not usable/],
  ['crawl --seeds nothing.txt', 2, /does not exist/],
  ['crawl example.test --extract a=p[', 2, /--extract: .*not a CSS selector/],
  ['crawl example.test --name ../up', 2, /--name: /],
  ['fetcher', 2, /--redis-url/],
  ['serve --host 0.0.0.0', 2, /--token/],
  ['status', 1, /crawlfleet-data/],
  ['status --database-url postgres://me:s3cret@127.0.0.1:PORT/db', 1, /Postgres at 127.0.0.1/],
])('`%s` gets a one-line error, and leaves nothing behind', async (line, status, sentence) => {
  const cli = commandLine();
  const result = await cli.attempt(...line.replace('PORT', String(await freePort('127.0.0.1'))).split(' '));
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringMatching(sentence) });
  expect(result.stderr).toMatch(/^crawlfleet: .*\n$/);
  expect(result.stderr).not.toContain('s3cret');
  expect(fs.readdirSync(cli.folder)).toEqual([]);
});

test('shows a URL in both forms', async () => {
  expect(JSON.parse(await commandLine().run('url', 'Bücher.example/a/../中文#top', '--json'))).toMatchObject({
    normal: 'http://xn--bcher-kva.example/%E4%B8%AD%E6%96%87',
    readable: 'http://bücher.example/中文',
  });
});

test('the summary does not call a link that was checked left out', async () => {
  const site = await serveSite({ '/docs/': page('Docs', '/about'), '/about': page('About') });
  const cli = await quickCommandLine();
  const crawl = (...flags: string[]) => cli.run('crawl', `${site.origin}/docs/`, '--scope', 'prefix', ...flags);
  expect(await crawl()).toContain(`The scope left out 1 URL on ${site.host}; --scope host covers that host.`);
  const summary = await crawl('--check-links');
  expect(summary).toContain('External links: 1 answered');
  expect(summary).toContain(`Outside the scope, and so not crawled as pages: 1 URL on ${site.host};`);
  expect(summary).not.toMatch(/left out/i);
});

test('a --wait-for that no browser takes is refused before anything is stored', async () => {
  const cli = commandLine();
  expect(await cli.attempt('crawl', 'http://site1.localhost:1/', '--wait-for', '#list >')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--wait-for.*"#list >" is not a CSS selector/),
  });
  expect(fs.readdirSync(cli.folder)).toEqual([]);
});

describe.skipIf(!hasServers)('on servers', () => {
  test('crawls on Postgres without Redis, and says so when Redis is away', async () => {
    const { databaseUrl, cli } = await sharedServers({
      CRAWLFLEET_REDIS_URL: `redis://127.0.0.1:${await freePort('127.0.0.1')}`,
    });
    const site = await serveSite({ '/': page('home') });
    const alone = commandLine({ CRAWLFLEET_DATABASE_URL: databaseUrl });
    expect(await alone.run('crawl', site.seed)).toContain('1 done');
    expect(fs.readdirSync(alone.folder)).toEqual([]);
    expect(await cli.attempt('parser')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^crawlfleet: .*Redis.*\n$/),
    });
  });
});
