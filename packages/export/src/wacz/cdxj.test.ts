import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { getSurt } from 'warcio';
import { blockIndex, cdxjLine, surtOf } from './cdxj.ts';
import { LineSorter } from '../lines.ts';
import { openTempFile } from '../temp-file.ts';

async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

async function sorterOf(lines: string[], runLength: number) {
  const temp = await openTempFile();
  onTestFinished(() => temp.close());
  const sorter = new LineSorter(temp, runLength);
  for (const line of lines) await sorter.add(line);
  return sorter;
}

test('a key is the one that warcio makes', () => {
  const urls = fc.sample(fc.webUrl({ withQueryParameters: true }), { seed: 1, numRuns: 300 });
  urls.push('https://www2.Example.org:8443/A/?z=1&b=%C3%A9&b', 'http://127.0.0.1/?', 'http://[::1]:81/', 'http://www/');
  expect(urls.map(surtOf)).toEqual(urls.map((url) => getSurt(url)));
});

test("a POST's key has its method and body", () => {
  const response = {
    url: 'https://shop.example/more',
    fetchedAt: '2026-01-02T03:04:05.000Z',
    request: {
      method: 'POST',
      requestHeaders: [['Content-Type', 'application/json']],
      requestBody: Buffer.from('{"page":2}'),
    },
  };
  expect(cdxjLine(response as never, 'a')).toMatch(/^example,shop\)\/more\?__wb_method=post&page=2 .*"method":"POST"/);
});

test.for([1, 5000, 100_000, Infinity])('lines come out sorted from runs of %d characters', async (runLength) => {
  const lines = fc.sample(fc.stringMatching(/^[a-cé中 ]{0,6}$/), { seed: 2, numRuns: 700 }).map((s) => s.repeat(150));
  expect(await all((await sorterOf(lines, runLength)).sorted())).toEqual(lines.toSorted());
});

test("the summary gives each block's first key and its place", async () => {
  const lines = Array.from({ length: 1500 }, (_, n) => `test)/${n} 20260102030405 {"url":"${'x'.repeat(1000)}"}`);
  const { blocks, summary } = blockIndex((await sorterOf(lines, 100_000)).sorted(), 'index.cdx.gz');
  const file = Buffer.concat(await all(blocks));
  const texts = [...summary].slice(1).map((line) => {
    const [key, time, place] = line.split(' ');
    const { offset, length } = JSON.parse(place);
    const text = gunzipSync(file.subarray(offset, offset + length)).toString();
    expect(text.split(' ', 2)).toEqual([key, time]);
    return text;
  });
  expect(texts).toHaveLength(3);
  expect(texts.join('')).toBe(`${lines.toSorted().join('\n')}\n`);
});

test('a temporary folder that cannot be used is named', async () => {
  vi.stubEnv('TMPDIR', '/no/such/folder');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(openTempFile()).rejects.toThrow('Cannot use a temporary file in /no/such/folder');
});
