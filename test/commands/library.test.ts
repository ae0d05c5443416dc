import { crawl, open } from '@crawlfleet/crawlfleet';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { anyDatabase } from '../support/databases.ts';
import { sharedServers } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { inTurn, page, reply, serveSite } from '../support/site.ts';

const connection = async () => ({ dataDir: scratchFolder(), databaseUrl: await anyDatabase() });

async function opened(options: Parameters<typeof open>[0]) {
  const client = await open(options);
  onTestFinished(() => client.close());
  return client;
}

async function all<Item>(items: AsyncIterable<Item>) {
  const list: Item[] = [];
  for await (const item of items) list.push(item);
  return list;
}

const wideSite = (pages: number) =>
  serveSite({
    '/': page('home', ...Array.from({ length: pages }, (_, index) => `/?${index}`)),
    '*': (response, request) => page(request.url!)(response, request, 1),
  });

test('a program gives its plug-in as an object, and reads the items', async () => {
  const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') });
  const program = `
    const { open } = await import(${JSON.stringify(pathToFileURL(path.join(ROOT, 'dist/library.js')).href)});
    const client = await open();
    const shop = (sizes) => ({ name: 'shop', sizes, extract({ url }) { return this.sizes.map((size) => ({ size, at: new URL(url).pathname })); } });
    await client.crawl(${JSON.stringify(site.seed)}, { name: 'shop', delay: 0, plugin: shop(['S']) });
    await client.reparse('shop', { plugin: shop(['S', 'L']) });
    for await (const item of client.export('shop', { items: true })) console.log(item.at, item.size);
    await client.reparse('shop', { plugin: { name: 'shop', extract: () => shop } }).catch(({ code }) => console.log(code));
    await client.close();`;
  const result = await commandLine({}, [process.execPath, '--input-type=module', '--eval', program]).attempt();
  expect(result).toMatchObject({ stdout: '/ S\n/ L\n/a S\n/a L\nbad_plugin\n', stderr: '' });
});

test('a program crawls, prints only its own output, installs no signal handler and ends', async () => {
  const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') });
  const program = `
    const { crawl } = await import(${JSON.stringify(pathToFileURL(path.join(ROOT, 'dist/library.js')).href)});
    for await (const row of crawl(${JSON.stringify(site.seed)}, { delay: 0 })) {
      console.log(row.title, process.listenerCount('SIGINT') + process.listenerCount('SIGTERM'));
    }`;
  const result = await commandLine({}, [process.execPath, '--input-type=module', '--eval', program]).attempt();
  expect(result).toEqual({ status: 0, stdout: 'home 0\na 0\n', stderr: '' });
});

test('leaving the loop keeps the work, and a cursor goes on after it with no row twice', async () => {
  const [site, where] = [await wideSite(30), await connection()];
  const first = [];
  for await (const row of crawl(site.seed, { ...where, name: 'c', delay: '10ms' })) if (first.push(row) === 3) break;
  const rest = await all(crawl([], { ...where, name: 'c', delay: 0, since: first[2].cursor }));
  const urls = [...first, ...rest].map(({ url }) => url);
  expect([urls.length, new Set(urls).size, site.paths().length]).toEqual([31, 31, 31]);
});

test('a signal ends a loop that is waiting for a row', async () => {
  const stop = new AbortController();
  const site = await serveSite({ '/': (response) => (stop.abort(), response.writeHead(503).end()) });
  const where = await connection();
  expect(await all(crawl(site.seed, { ...where, name: 'c', signal: stop.signal }))).toEqual([]);
  expect(await (await opened(where)).status('c')).toMatchObject({ state: 'running', counts: { queued: 1 } });
});

test('a loop that does not read holds the crawl back', async () => {
  const [site, where] = [await wideSite(1200), await connection()];
  const client = await opened(where);
  const rows = crawl(site.seed, { ...where, name: 'c', delay: 0 });
  await rows.next();
  let stillPolls = 0;
  const isHeldBack = async () => {
    const { counts, fleet } = await client.status('c');
    stillPolls = counts.done > 100 && fleet.hostsLeased + fleet.backlog === 0 ? stillPolls + 1 : 0;
    return stillPolls >= 5;
  };
  await expect.poll(isHeldBack).toBe(true);
  expect(site.paths().length).toBeLessThan(1200);
  expect(await all(rows)).toHaveLength(1200);
});

test('a crawl that pauses at maxStorage gives its rows, and then says so', async () => {
  const rows = crawl((await wideSite(3)).seed, { ...(await connection()), maxStorage: '1B' });
  expect((await rows.next()).value?.title).toBe('home');
  await expect(all(rows)).rejects.toMatchObject({ code: 'max_storage' });
});

test('the client does what the commands do', async () => {
  const site = await serveSite({
    '/': page('Harbour', '/flaky'),
    '/flaky': inTurn(reply(500), page('mended')),
    '/new': page('new'),
  });
  const where = await connection();
  const client = await opened(where);
  expect(await client.crawl(new URL(site.seed), { name: 'c', delay: 0, retries: 0 })).toMatchObject({
    counts: { done: 1, failed: 1 },
  });
  expect(await client.why('c', `${site.origin}/flaky`)).toMatchObject({ verdict: 'failed', code: 'http_500' });
  expect(await client.retry('c', { code: 'http_500' })).toMatchObject({ retried: 1, counts: { done: 2 } });
  expect(await client.ban(site.host, { crawl: 'c' })).toEqual({ host: site.host, crawl: 'c' });
  expect(await client.unban(site.host)).toMatchObject({ bans: 1 });
  expect(await client.add('c', [`${site.origin}/new`])).toMatchObject({ added: 1, state: 'running' });
  expect((await client.pause('c')).state).toBe('paused');
  expect((await client.resume('c')).state).toBe('running');
  expect((await client.set('c', { timeout: '9s', delay: 0 })).changed).toEqual(['timeout']);
  expect((await client.cancel('c')).state).toBe('cancelled');
  expect(await client.recrawl('c')).toMatchObject({ state: 'finished', changes: { new: 1, unchanged: 2 } });
  expect((await client.reparse('c', { extract: 'name=title' })).reparse.pages).toBe(3);
  expect((await all(client.export('c', { columns: ['fields.name'] })))[0]).toEqual({ 'fields.name': ['Harbour'] });
  expect((await client.search('harbour')).results.map(({ url }) => url)).toEqual([site.seed]);
  const output = path.join(where.dataDir, 'c.csv');
  await client.export('c', { columns: ['title'], output });
  expect(fs.readFileSync(output, 'utf8')).toBe('\ufefftitle\r\nHarbour\r\nmended\r\nnew\r\n');
  const server = await client.serve({ port: 0 });
  expect(await (await fetch(`${server.url}/api/crawls/c`)).json()).toMatchObject({ name: 'c' });
  await server.close();
  expect(client.url('example.org').normal).toBe('http://example.org/');
  await client.delete('c');
  expect((await client.status()).crawls).toEqual([]);
  await client.close();
  await expect(client.status()).rejects.toMatchObject({ code: 'client_closed' });
});

test('a wrong call has a code, names its field, and leaves nothing behind', async () => {
  const dataDir = path.join(scratchFolder(), 'data');
  const refusal = (seeds, options) =>
    all(crawl(seeds, { dataDir, ...options })).catch((error) => `${error.code} ${error.message}`);
  expect(await refusal('a.localhost', { maxPage: 1 })).toMatch(/^bad_request maxPage: .*maxPages/);
  expect(await refusal('a.localhost', { delay: 5 })).toMatch(/^bad_request delay: .*unit/);
  expect(await refusal('a.localhost', { name: '../x' })).toMatch(/^bad_request name: /);
  expect(await refusal('ftp://a.localhost', {})).toMatch(/^not_http /);
  expect(await refusal(undefined, {})).toMatch(/^bad_request seeds: /);
  expect(await refusal([], {})).toMatch(/^no_seeds /);
  expect(fs.existsSync(dataDir)).toBe(false);
  const client = await opened(await connection());
  await expect(client.status('absent')).rejects.toMatchObject({ code: 'no_such_crawl' });
  await expect(client.fetcher()).rejects.toMatchObject({ code: 'not_a_fleet' });
});

test('an option of the wrong type is refused before anything starts', async () => {
  const client = await opened(await connection());
  const calls = {
    detach: () => client.crawl('a.localhost', { detach: 'false' }),
    signal: () => client.crawl('a.localhost', { signal: new AbortController() }),
    allowPrivate: () => client.serve({ port: 0, allowPrivate: 'false' }),
    host: () => client.search('word', { host: 5 }),
    log: () => open({ dataDir: scratchFolder(), log: console.log }),
  };
  for (const [field, call] of Object.entries(calls)) {
    await expect(call()).rejects.toMatchObject({ name: 'UsageError', code: 'bad_request', field });
  }
  await expect(all(client.export('c', { format: 'csv' }))).rejects.toThrow('Give an `output`');
  expect((await client.status()).crawls).toEqual([]);
});

test('without the browser that a stored crawl needs, an operation changes nothing', async () => {
  const site = await serveSite({ '/': page('home', '/gone') });
  const client = await opened(await connection());
  await client.crawl(site.seed, { name: 'c', delay: 0 });
  await client.set('c', { render: 'always' });
  const refused = { code: 'no_browser' };
  await expect(client.retry('c', { browser: 'none' })).rejects.toMatchObject(refused);
  await expect(client.recrawl('c', { browser: 'none' })).rejects.toMatchObject(refused);
  await expect(client.crawl(`${site.origin}/new`, { name: 'c', browser: 'none' })).rejects.toMatchObject(refused);
  const { url } = await client.serve({ port: 0, browser: 'none' });
  for (const verb of ['retry', 'recrawl']) {
    const answer = await fetch(`${url}/api/crawls/c/${verb}`, { method: 'POST' });
    expect(await answer.json()).toMatchObject({ error: refused });
  }
  expect(await client.status('c')).toMatchObject({ state: 'finished', round: 0, counts: { queued: 0, failed: 1 } });
});

test.skipIf(!hasServers)('a detached crawl yields what a fleet records', async () => {
  const { env } = await sharedServers();
  const where = { databaseUrl: env.CRAWLFLEET_DATABASE_URL, redisUrl: env.CRAWLFLEET_REDIS_URL };
  const client = await opened(where);
  const workers = [client.scheduler(), client.fetcher(), client.parser({ threads: 1 })];
  expect(await all(crawl((await wideSite(5)).seed, { ...where, delay: 0, detach: true }))).toHaveLength(6);
  await client.close();
  await Promise.all(workers);
});
