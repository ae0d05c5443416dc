// A crawl's plug-in through the command line, the API and a fleet.
import { crawl, open } from '@crawlfleet/crawlfleet';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { anyDatabase } from '../support/databases.ts';
import { sharedServers } from '../support/fleet.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { page, serveSite } from '../support/site.ts';

const source = (unit, more = '') => `console.log('loading');
  export default { name: 'shop', ${more} extract(page) {
    console.log('reading');
    if (page.url.endsWith('/broken')) throw new Error('no price');
    return ['${unit}', page.$('title').text()];
  } }`;
const FAST = ['--delay', '0', '--allow-private'];

test('a changed plug-in gives new records from stored bytes, and new links when the crawl goes on', async () => {
  const cli = commandLine({ CRAWLFLEET_DATABASE_URL: (await anyDatabase()) ?? '' });
  const site = await serveSite({ '/': page('Home', '/broken'), '*': page('Other') });
  const file = scratchFile('shop.ts', source('EUR'));
  const dataOf = async () => (await cli.rows('a', '--state', 'done')).map((row) => row.data ?? row.dataError);

  const first = await cli.attempt('crawl', site.seed, '--name', 'a', '--plugin', file, ...FAST);
  expect(first.stdout).toMatch(/Plug-in: shop@\w{12}; 1 record failed or cut/);
  expect(first.stdout).not.toMatch(/loading|reading/);
  expect(first.stderr).toContain('reading');
  expect(await cli.run('export', 'a', '--format', 'csv')).toMatch(
    /,data,dataError,rendered,noindex,description,kind\r\n.*,"\[""EUR"",""Home""\]",,false,false,,page\r\n/,
  );

  for (const command of [
    ['reparse', 'a'],
    ['recrawl', 'a'],
    ['crawl', `${site.origin}/new`, '--name', 'a'],
  ]) {
    expect(await cli.attempt(...command)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/shop@.*--plugin FILE/),
    });
  }

  fs.writeFileSync(file, source('CHF', `links: (page, found) => [...found, '/hidden'],`));
  expect(await cli.run('reparse', 'a', '--plugin', file)).toMatch(
    /1 record changed[^]*1 URL[^]*crawl --name a --plugin/,
  );
  expect(await dataOf()).toEqual([['CHF', 'Home'], 'extract: no price']);
  expect(site.paths()).toEqual(['/', '/broken']);
  await cli.run('crawl', '--name', 'a', '--plugin', file);
  expect(site.paths()).toEqual(['/', '/broken', '/hidden']);

  await cli.run('reparse', 'a', '--plugin', 'none');
  expect(await dataOf()).toEqual([null, null, null]);
});

test.skipIf(!hasServers)(
  'on a fleet, a crawl waits for a parser with its plug-in and holds no other back',
  async () => {
    const { cli, finish } = await sharedServers();
    const site = await serveSite({ '/': page('Home', '/a'), '*': page('Other') });
    const [file, older] = [scratchFile('shop.ts', source('EUR')), scratchFile('shop.ts', source('DEM'))];
    await cli.run('crawl', site.seed, '--name', 'shop', '--plugin', file, '--detach', ...FAST);
    cli.start('scheduler');
    cli.start('fetcher');
    cli.start('parser', '--plugin', older);
    await expect.poll(site.paths).toEqual(['/']);
    await cli.run('crawl', site.seed, '--name', 'plain', '--detach', ...FAST);
    expect((await finish('plain')).map(({ title, data }) => [title, data])).toEqual([
      ['Home', null],
      ['Other', null],
    ]);

    const { plugin, pluginMissing, counts } = await cli.status('shop');
    expect([pluginMissing, counts.done]).toEqual([true, 0]);
    expect(await cli.run('status', 'shop')).toContain(`No parser has the plug-in ${plugin}`);

    cli.start('parser', '--plugin', older, '--plugin', file);
    expect((await finish('shop')).map(({ data }) => data)).toEqual([
      ['EUR', 'Home'],
      ['EUR', 'Other'],
    ]);
  },
);

test("the API takes a loaded plug-in's name, and never a path or code", async () => {
  const cli = commandLine({ CRAWLFLEET_DATABASE_URL: (await anyDatabase()) ?? '' });
  const site = await serveSite({ '/': page('Home') });
  const file = scratchFile('shop.ts', source('EUR'));
  const { url } = await cli.serve('serve', '--allow-private', '--plugin', file);
  const start = (plugin) =>
    fetch(new URL('/api/crawls', url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'a', seeds: [site.seed], plugin }),
    });
  for (const plugin of [file, 'shop.ts', source('EUR'), 'shop@000000000000', { name: 'shop' }]) {
    expect((await start(plugin)).status).toBe(400);
  }
  expect((await start('shop')).status).toBe(201);
  await expect.poll(async () => (await cli.rows('a'))[0]?.data).toEqual(['EUR', 'Home']);
});

test('the library takes a path or a file URL', async () => {
  const site = await serveSite({ '/': page('Home') });
  const connection = { dataDir: scratchFolder(), databaseUrl: await anyDatabase() };
  const fileOf = (record) => scratchFile('a.mjs', `export default { name: 'a', extract: () => '${record}' }`);
  const records = [];
  for await (const row of crawl(site.seed, { ...connection, name: 'a', plugin: fileOf('one') })) records.push(row.data);
  const client = await open(connection);
  onTestFinished(() => client.close());
  await client.reparse('a', { plugin: pathToFileURL(fileOf('two')) });
  for await (const row of client.export('a')) records.push(row.data);
  expect(records).toEqual(['one', 'two']);
  await expect(client.reparse('a', { plugin: { name: 'a' } })).rejects.toMatchObject({ code: 'bad_plugin' });
});
