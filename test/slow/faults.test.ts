import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Redis } from 'ioredis';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { startEngine } from '../support/engine.ts';
import { sharedServers, startServers } from '../support/fleet.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { markup, page, serveSite } from '../support/site.ts';
import { isLinuxRoot } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

async function connect(url: string) {
  const client = new pg.Client({ connectionString: url, options: '-c search_path=crawlfleet' }).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return async (statement: string) => (await client.query(statement)).rows;
}

describe.skipIf(!hasServers)('a fleet', () => {
  test("loses no page and keeps every host's delay through a short soak", async () => {
    const soak = commandLine({}, [process.execPath, path.join(ROOT, 'scripts/soak.mjs')]);
    const running = soak.start('--faults', '30', '--seed', '1');
    // SIGKILL would leave its servers and workers running.
    onTestFinished(() => running.stop('SIGTERM').then(() => {}));
    const { status, stdout, stderr } = await running.result;
    expect(status, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/Passed: seed 1, 30 faults .* crawls with [1-9]\d+ pages exact/);
  });

  test('gives the host of a frozen fetcher to another, and the first asks for nothing more when it goes on', async () => {
    const { cli, finish } = await sharedServers();
    const paths = Array.from({ length: 10 }, (_, index) => `/${index}`);
    const [frozen] = ['fetcher', 'scheduler', 'parser'].map((role) => cli.start(role));
    const site = await serveSite({
      '/': page('home', ...paths),
      '*': (response, { url }, visit) => {
        if (url === '/1' && visit === 1) {
          frozen.child.kill('SIGSTOP');
          cli.start('fetcher');
        }
        response.end(markup(`visit ${visit}`));
      },
    });
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '20ms', '--timeout', '2s', '--detach');
    const rows = await finish('c');
    frozen.child.kill('SIGCONT');
    await sleep(1000);
    expect(await frozen.stop('SIGTERM')).toMatchObject({ status: 0 });
    expect(site.paths()).toEqual(['/', '/0', '/1', ...paths]);
    expect(await finish('c')).toEqual(rows);
  });

  test.runIf(isLinuxRoot)('waits while its archive is full', async () => {
    const disk = scratchFolder();
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk]);
    onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
    const { cli, finish } = await sharedServers({ CRAWLFLEET_ARCHIVE_URL: pathToFileURL(disk).href });
    const web = await serveWeb({ hosts: 1, pages: 100 });
    const running = cli.start('crawl', ...web.seeds, '--name', 'c', '--delay', '20ms');
    await expect.poll(() => web.distinct).toBeGreaterThan(2);
    expect(() => fs.writeFileSync(path.join(disk, 'filler'), Buffer.alloc(2 << 20))).toThrow(/ENOSPC/);
    await expect.poll(() => running.output.stderr).toContain('no space left');
    fs.rmSync(path.join(disk, 'filler'));
    expect(titlesAndDepths(await finish('c'))).toEqual(web.expected());
  });

  test('a parser waits for an archive that goes away under it', async () => {
    const archive = path.join(scratchFolder(), 'archive');
    const { cli, databaseUrl, finish } = await sharedServers({ CRAWLFLEET_ARCHIVE_URL: pathToFileURL(archive).href });
    const [parser] = ['parser', 'scheduler', 'fetcher'].map((role) => cli.start(role));
    const site = await serveSite({
      '/': page('home', '/next'),
      '/next': (response) => {
        parser.child.kill('SIGSTOP');
        response.end(markup('next'));
      },
    });
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', '--detach');
    const query = await connect(databaseUrl);
    await expect.poll(() => query(`SELECT FROM backlog WHERE items LIKE '%/next%'`)).toHaveLength(1);
    fs.renameSync(archive, `${archive}.away`);
    parser.child.kill('SIGCONT');
    await expect.poll(() => parser.output.stderr).toContain('archive');
    expect(parser.output.stderr).toContain('Waiting for it');
    fs.renameSync(`${archive}.away`, archive);
    expect((await finish('c')).map(({ title }) => title)).toEqual(['home', 'next']);
    expect(site.paths()).toEqual(['/', '/next']);
  });

  test('holds pages for absent parsers, and fails only the one that keeps killing them', async () => {
    const { cli, databaseUrl, finish } = await sharedServers();
    const site = await serveSite({ '*': page('fine') });
    await cli.run(
      'crawl',
      ...['/a', '/b', '/poison'].map((each) => site.origin + each),
      '--name',
      'c',
      '--delay',
      '0',
      '--detach',
    );
    cli.start('scheduler');
    expect(await cli.attempt('fetcher', '--max-jobs', '1')).toMatchObject({ status: 0 });
    expect((await cli.status('c')).fleet).toMatchObject({ backlog: 3, bottleneck: { kind: 'missing' } });
    const query = await connect(databaseUrl);
    await query('UPDATE backlog SET attempts = 3');
    expect(await cli.attempt('parser', '--max-jobs', '1')).toMatchObject({ status: 0 });
    expect(await query(`UPDATE backlog SET attempts = 7 WHERE items LIKE '%poison%' RETURNING size`)).toEqual([
      { size: 1 },
    ]);
    cli.start('parser');
    expect((await finish('c')).map(({ title, error }) => title ?? error.split(':')[0])).toEqual([
      'fine',
      'fine',
      'parser_crashed',
    ]);
  });

  test('works over TLS with passwords, warns of eviction, and stops when the schema has left it behind', async () => {
    const { cli, postgres, env } = await startServers({ tls: true, password: 'p@ss/w0rd' });
    const client = new Redis(env.CRAWLFLEET_REDIS_URL, { tls: { rejectUnauthorized: false } });
    await client.config('SET', 'maxmemory-policy', 'allkeys-lru').finally(() => client.disconnect());
    const worker = cli.start('fetcher');
    const { stdout, stderr } = await cli.attempt(
      'crawl',
      (await serveSite({ '/': page('home') })).seed,
      '--log-level',
      'debug',
    );
    expect(stdout).toContain('1 done');
    expect(stderr).toContain('may evict keys');
    await (
      await connect(postgres.url)
    )('INSERT INTO migrations (version, oldest_reader) VALUES (999, 999)');
    expect(await worker.result).toMatchObject({ status: 1, stderr: expect.stringContaining('upgrade crawlfleet') });
    expect(stdout + stderr + worker.output.stderr).not.toContain('w0rd');
  });
});

test('a page that ends or hangs its thread fails alone', async () => {
  const script = scratchFile(
    'thread.mjs',
    `
    globalThis.URL = class extends URL {
      constructor(url, base) {
        if (String(url).endsWith('/crash')) process.exit(1);
        while (String(url).endsWith('/hang'));
        super(url, base);
      }
    };
    await import(${JSON.stringify(pathToFileURL(path.join(ROOT, 'dist/reading-thread.js')).href)});`,
  );
  const engine = await startEngine(undefined, { parser: { limits: { script, timeoutMs: 3000 } } });
  onTestFinished(() => engine.stop());
  const site = await serveSite({ '*': page('fine') });
  const crawl = await engine.crawl(['/a', '/crash', '/b', '/hang', '/c'].map((each) => site.origin + each));
  expect(Object.values(await crawl.outcomes(site.origin))).toEqual([
    'fine',
    'parser_crashed',
    'fine',
    'parser_crashed',
    'fine',
  ]);
});
