// Crawls that each release, built from its commit, was killed in the middle of. This version finishes them.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { fleetOn } from '../support/fleet.ts';
import { inTurn, markup, page, reply, serveSite, text } from '../support/site.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const RELEASES = [
  { format: 1, commit: '8d6f352', flags: [] },
  { format: 2, commit: 'e61b69c', flags: ['--full-text'] },
];

// Building a release installs from the registry, which takes a minute. Under CI, a missing commit fails the test.
describe.skipIf(process.env.CI !== 'true').each(RELEASES)('format $format', ({ commit, flags }) => {
  let program: string[];

  beforeAll(async () => {
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-release-'));
    const script = `git -C "$1" archive -o "$PWD/source.tar" ${commit} && tar -xf source.tar && npm ci --ignore-scripts --no-audit --prefer-offline && npm run build`;
    await promisify(execFile)('sh', ['-c', script, 'sh', ROOT], { cwd });
    program = [process.execPath, path.join(cwd, 'dist/crawlfleet.js')];
    return () => fs.rmSync(cwd, { recursive: true });
  }, 400_000);

  test("a fleet's leases and backlog are taken over, and its workers stop", async () => {
    const { env, cli, finish } = fleetOn(await createDatabase({ migrated: false }));
    const released = commandLine(env, program);
    const web = await serveWeb({ hosts: 4, pages: 150, flaky: 0.05 });
    const settings = ['--scope', 'all', '--delay', '50ms', '--timeout', '3s', ...flags];
    await released.run('crawl', ...web.seeds, '--name', 'c', ...settings, '--detach');
    const roles = ['scheduler', 'fetcher', 'parser'];
    const [scheduler, fetcher, parser] = roles.map((role) => released.start(role));
    await expect.poll(async () => (await released.status('c')).counts.done).toBeGreaterThan(40);
    await parser.stop('SIGKILL');
    await expect.poll(async () => (await released.status('c')).fleet.backlog).toBeGreaterThan(0);

    for (const role of roles) cli.start(role);
    for (const { result } of [scheduler, fetcher]) expect(await result).toMatchObject({ status: 1 });
    expect(await released.attempt('fetcher')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/upgrade crawlfleet\.\n$/),
    });
    expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 150, 300, 450]));
  });

  test('a data folder goes on with its cookies, errors and robots.txt', async () => {
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /private', 'text/plain'),
      '/': text(markup('home', '/gone', '/private', '/step'), 'text/html', { 'set-cookie': 'sid=renewed' }),
      '/gone': reply(404),
      '/step': page('step', '/hangs'),
      '/hangs': inTurn(() => {}, page('late', '/private/too?utm_source=x')),
    });
    const cli = commandLine();
    const crawl = ['crawl', site.seed, '--name', 'c', '--delay', '0', '--cookie', 'sid=given', ...flags];
    const killed = commandLine({ CRAWLFLEET_DATA_DIR: path.join(cli.folder, 'crawlfleet-data') }, program).start(
      ...crawl,
    );
    await expect.poll(site.paths).toContain('/hangs');
    await killed.stop('SIGKILL');

    await cli.run(...crawl);
    expect((await cli.rows('c', '--state', 'all')).map(({ title, error }) => error ?? title)).toEqual([
      'home',
      expect.stringMatching(/^http_404: The server answered/),
      expect.stringMatching(/^robots_disallowed: Line 2/),
      'step',
      'late',
      expect.stringMatching(/^robots_disallowed: Line 2/),
    ]);
    expect((await cli.rows('c', '--state', 'all')).at(-1).url).toContain('?utm_source=x');
    const [before, after] = site.requests.filter((request) => request.path === '/hangs');
    expect(after.headers.cookie).toContain('sid=renewed');
    expect(after.headers.cookie).toBe(before.headers.cookie);
  });
});
