import { REPORT_KINDS } from '@crawlfleet/model';
import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { commandLine, parseLines } from '../support/cli.ts';
import { chromiumPath } from '../support/tools.ts';
import { Visitor } from '../support/visitor.ts';

test('the demo has lines in every report, and pages with links, Markdown and a record', async () => {
  const { url } = await commandLine().serve('demo', '--browser', 'none');
  const get = async (path: string) => (await fetch(url + path)).text();
  await expect.poll(async () => JSON.parse(await get('/api/crawls/demo')).state, { timeout: 120_000 }).toBe('finished');
  for (const kind of REPORT_KINDS) {
    expect(load(await get(`/crawls/demo/reports/${kind}`))('tbody tr').length, kind).toBeGreaterThan(0);
  }
  const urlsOf = async (query: string) =>
    parseLines(await get(`/api/crawls/demo/export?${query}`)).map(({ url }) => url);
  const [all, unique] = [await urlsOf('unique=false'), await urlsOf('unique=true')];
  const duplicates = parseLines(await get('/api/crawls/demo/report/duplicates')).map(({ url }) => url);
  expect(all.filter((url) => !unique.includes(url))).toEqual(duplicates);
  const rows = parseLines(await get('/api/crawls/demo/export?state=done&with=markdown,links'));
  expect(rows.find(({ title }) => title === 'Harbour: opening hours')).toMatchObject({
    data: { name: 'Harbour: opening hours', opens: '8:00', price: 3 },
    markdown: expect.stringContaining('# Harbour'),
    links: expect.arrayContaining([expect.anything()]),
  });
});

test('each page that the demo names has something to show, and it needs no browser', async () => {
  const demo = await commandLine().serve('demo', '--browser', 'none');
  const visitor = new Visitor(demo.url);
  const textOf = async (path: string) => (await visitor.open(path)).text();
  const statusOf = async (name: string) => JSON.parse(String((await visitor.open(`/api/crawls/${name}`)).bytes));
  const finished = (name: string, more = {}) =>
    expect.poll(() => statusOf(name)).toMatchObject({ state: 'finished', ...more });

  await finished('shop', { round: 1, changes: { new: 1, changed: 3, gone: 1 } });
  expect(await textOf('/crawls/shop/changes')).toContain('+It costs 14 EUR');
  await expect.poll(() => textOf('/crawls/shop/webhook')).toMatch(/Undelivered events.*http_503.*delivered.*http_500/);
  await visitor.open('/crawls/shop/redeliver', {});
  await expect.poll(() => textOf('/crawls/shop/webhook')).toContain('up to date');

  await finished('club', { counts: { done: 4 } });
  await finished('ferries', { counts: { done: 4 }, deadProxies: [expect.anything()] });
  await expect.poll(() => textOf('/crawls/demo/documents')).toContain('A walk along the harbour');
  expect(await textOf('/crawls/demo/items')).toContain('Harbour: opening hours');

  expect(demo.output.stdout).toContain('it would show screenshots too');
  for (const address of demo.output.stdout.match(/http\S+/g)!) expect((await fetch(address)).status, address).toBe(200);
  expect(await demo.stop('SIGTERM')).toMatchObject({ status: 0 });
});

test.skipIf(!chromiumPath)('with a browser, the demo clicks and takes screenshots', async () => {
  const { url } = await commandLine().serve('demo', '--browser', chromiumPath!);
  const visitor = new Visitor(url);
  await expect.poll(async () => (await visitor.open('/crawls/tides/screenshots')).$('main img').length).toBe(2);
  const rows = parseLines(String((await visitor.open('/api/crawls/tides/export?with=text')).bytes));
  expect(rows.map(({ text }) => text.match(/High water/g).length)).toEqual([9, 9]);
});
