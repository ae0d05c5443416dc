import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import yauzl from 'yauzl';
import { commandLine, parseLines } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { AUTHORIZATION, GUARDED, GUARDED_SEED, SECRETS, serveGuardedSite } from '../support/guarded-site.ts';
import { hasServers, runSql } from '../support/servers.ts';
import { page, serveSite } from '../support/site.ts';
import { WRONG_COUNTERS } from '../support/wrong-counters.ts';

type Cli = ReturnType<typeof commandLine>;

const WHOLE = ['/ done', '/a done', '/b done', '/c done', '/d done', '/moved redirected'];
const statesOf = async (cli: Cli, name: string) =>
  (await cli.rows(name, '--state', 'all')).map(({ url, state }) => `${url.replace(GUARDED, '')} ${state}`).sort();

async function warcOf(cli: Cli, name: string) {
  await cli.run('export', name, '--output', `${name}.warc.gz`);
  return gunzipSync(fs.readFileSync(path.join(cli.folder, `${name}.warc.gz`))).toString('latin1');
}

async function expectNoSecret(cli: Cli, name: string) {
  const warc = await warcOf(cli, name);
  expect(warc).toMatch(/set-cookie: sid=\*\*\*; Path=\//i);
  for (const record of warc.split(/^WARC\/1\.1\r\n/m).slice(1)) {
    const block = record.slice(record.indexOf('\r\n\r\n') + 4, -4);
    const digest = createHash('sha256').update(block, 'latin1').digest('hex');
    expect(record).toContain(`WARC-Block-Digest: sha256:${digest}\r\nContent-Length: ${block.length}\r\n`);
  }
  await cli.run('export', name, '--output', `${name}.wacz`);
  const zip = await yauzl.fromBufferPromise(fs.readFileSync(path.join(cli.folder, `${name}.wacz`)));
  const files: Record<string, string> = {};
  for await (const entry of zip.eachEntry()) {
    const bytes = await buffer(await zip.openReadStreamPromise(entry));
    files[entry.fileName] = (entry.fileName.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  }
  expect(files['indexes/index.cdx.gz']).toContain(`${GUARDED}/a`);
  expect(files['pages/pages.jsonl']).toContain(`"url":"${GUARDED}/a"`);
  const texts = await Promise.all([
    cli.run('export', name, '--state', 'all', '--with', 'links,markdown'),
    cli.run('links', name),
    cli.run('status', name, '--json'),
    cli.run('search', 'page', '--json'),
  ]);
  for (const output of [warc, ...Object.values(files), ...texts]) expect(output).not.toMatch(SECRETS);
}

test("a seed's password signs the crawl in, and is in no output", async () => {
  const [site, cli] = [await serveGuardedSite(), commandLine()];
  const flags = ['--proxy', `127.0.0.1:${site.port}`, '--delay', '0', '--ignore-robots', 'guarded.localhost'];
  const { stdout, stderr } = await cli.attempt('crawl', GUARDED_SEED, '--name', 'new', ...flags);
  expect(stdout + stderr).not.toMatch(SECRETS);
  expect(await statesOf(cli, 'new')).toEqual(WHOLE);
  await expectNoSecret(cli, 'new');
  expect(await warcOf(cli, 'new')).toContain('robots: ignore\r\nrobots-ignored-on: guarded.localhost\r\n');
});

test('variables that a command names give secrets, and a seed given again has a new password', async () => {
  const site = await serveSite({ '/': page('home') });
  const seed = (password: string) => site.seed.replace('//', `//ann:${password}@`);
  const cli = commandLine({ SEED: seed('old'), HEADERS: 'X-A: 1\nX-B: 2\n', ID: 'id=1', CRAWLFLEET_COOKIE: 'id=9' });
  await cli.run('crawl', 'env:SEED', '--name', 'c', '--header', 'env:HEADERS', '--cookie', 'env:ID');
  await cli.run('recrawl', 'c');
  expect(site.requests.at(-1)!.headers).toMatchObject({
    'x-a': '1',
    'x-b': '2',
    cookie: 'id=1',
    authorization: `Basic ${btoa('ann:old')}`,
  });

  fs.writeFileSync(path.join(cli.folder, 'c.json'), JSON.stringify({ seeds: seed('new'), cookie: 'id=2' }));
  await cli.run('crawl', '--config', 'c.json', '--name', 'c');
  await cli.run('recrawl', 'c', '--config', 'c.json', '--header', 'X-A: 3');
  expect(site.requests.at(-1)!.headers).toMatchObject({
    'x-a': '3',
    cookie: 'id=2',
    authorization: `Basic ${btoa('ann:new')}`,
  });

  fs.writeFileSync(path.join(cli.folder, 'c.json'), '{"cookie": hunter2}');
  expect((await cli.attempt('crawl', '--config', 'c.json')).stderr).toMatch(/^(?!.*hunter).*not valid JSON/s);
});

test('a variable that is unset or empty is a usage error, and a config file cannot name one', async () => {
  const cli = commandLine({ EMPTY: ' ', SEED: 'http://127.0.0.1/' });
  fs.writeFileSync(path.join(cli.folder, 'c.json'), '{"seeds": "env:SEED"}');
  for (const [message, ...words] of [
    ['--proxy: The variable UNSET is not set.', 'set', 'c', '--proxy', 'env:UNSET'],
    ['The variable EMPTY is empty.', 'add', 'c', 'env:EMPTY'],
    ['After env:, give the name of a variable.', 'set', 'c', '--cookie', 'env:id=hush'],
    ['"env:SEED", is not usable', 'crawl', '--config', 'c.json', '--detach'],
  ]) {
    expect(await cli.attempt(...words)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});

test.skipIf(!hasServers)(
  'crawls that format 2 stored with passwords lose them, and go on signed in',
  async () => {
    const url = await createDatabase({ migrated: false });
    const dump = fs.readFileSync(path.join(import.meta.dirname, '../fixtures/format-2/seed-passwords.sql.gz'));
    await runSql(url, gunzipSync(dump).toString());
    const { username, password } = new URL(GUARDED_SEED);
    const userinfo = `${username}:${password}@`;
    const patternsWith = (typed: string) => ({
      include: [`^http://${typed}guarded`, `^https?:\\/\\/${typed.replace(/\W/g, '\\$&')}guarded`],
      exclude: [`${typed}guarded.localhost/no`, `/to/${username}@`, '//[^/]*@other'],
    });
    await runSql(
      url,
      `UPDATE crawlfleet.crawls SET settings = settings || $$${JSON.stringify(patternsWith(userinfo))}$$`,
    );
    const [site, cli] = [await serveGuardedSite(), commandLine({ CRAWLFLEET_DATABASE_URL: url })];
    const proxy = ['--proxy', `127.0.0.1:${site.port}`];
    // That release stored the one proxy as a string.
    expect(JSON.parse(await cli.run('status', 'half', '--json')).settings.proxy).toEqual(['http://127.0.0.1:39747/']);

    // The command that started a crawl finds it under its new name.
    const [, name] = /^(\S+) finished on /.exec(await cli.run('crawl', GUARDED_SEED, ...proxy))!;
    expect(await statesOf(cli, name)).toEqual(WHOLE);
    await expectNoSecret(cli, name);
    expect(JSON.parse(await cli.run('status', name, '--json')).settings).toMatchObject(patternsWith(''));
    const sources = parseLines(await cli.run('links', name, '--to', `${GUARDED}/c`, '--json')).map(({ from }) => from);
    expect(sources).toEqual([`${GUARDED}/`, `${GUARDED}/a`]);

    for (const unfinished of ['unparsed', 'half']) {
      await cli.run('crawl', '--name', unfinished, '--max-pages', 'none', ...proxy);
      await cli.run('retry', unfinished);
      expect(await statesOf(cli, unfinished)).toEqual(WHOLE);
    }
    await expectNoSecret(cli, 'unparsed');
    await cli.run('recrawl', name);
    expect(await statesOf(cli, name)).toEqual(WHOLE);
    expect(new Set(site.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([AUTHORIZATION]));

    for (const id of [1, 2, 3]) {
      const wrong = WRONG_COUNTERS.replaceAll('$1', String(id));
      await runSql(url, `SET search_path = crawlfleet; SELECT require_fresh(false) FROM (${wrong}) wrong`);
    }
  },
  120_000,
);
