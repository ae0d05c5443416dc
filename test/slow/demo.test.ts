import { REPORT_KINDS } from '@crawlfleet/model';
import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { commandLine, parseLines } from '../support/cli.ts';

test('the demo has lines in every report, and pages with links, Markdown and a record', async () => {
  const { url } = await commandLine().serve('demo');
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
