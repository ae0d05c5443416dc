import { seedUrlOf } from '@crawlfleet/url';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { scratchFile } from '../../../../test/support/scratch.ts';
import { readSeedFile } from './seed-file.ts';

async function read(name: string, content: string | Uint8Array) {
  const [seeds, badLines] = [[] as string[], [] as number[]];
  for await (const seed of readSeedFile(scratchFile(name, content), (line) => badLines.push(line)))
    seeds.push(seedUrlOf(seed));
  return { seeds, badLines };
}

const LIST = 'http://a.test/?x=1,2;3\nhttps://b.test/中';

test.each([
  ['a plain list', 'seeds.txt', LIST],
  ['a BOM and CRLF', 'seeds.txt', `\ufeff${LIST.replace('\n', '\r\n')}\r\n`],
  ['UTF-16', 'seeds.txt', iconv.encode(LIST, 'utf-16le', { addBOM: true })],
  [
    'comments, blanks, spaces and no scheme',
    'seeds',
    '# mine\r\r  A.test/?x=1,2;3 \t\r\u00a0https://b.test/中 # second',
  ],
  ['commas and a header', 'seeds.csv', 'Name,URL\nA,"http://a.test/?x=1,2;3"\n"B\nb",https://b.test/中'],
  [
    'semicolons, a title and empty rows',
    'SEEDS.CSV',
    'My sites;;\n;;\nid;Website;price\n1;"a.test/?x=1,2;3";1,5\n;;\n2;https://b.test/中;2,5',
  ],
  ['tabs and no header', 'seeds.tsv', 'A\thttp://a.test/?x=1,2;3\nB\thttps://b.test/中'],
])('reads the same seeds from %s', async (_, name, content) => {
  expect(await read(name, content)).toEqual({
    seeds: ['http://a.test/?x=1,2;3', 'https://b.test/%E4%B8%AD'],
    badLines: [],
  });
});

test('reports a bad line by its number, and reads the rest', async () => {
  expect(await read('seeds.txt', 'a.test\n\nmailto:me@a.test\ntwo words\nb.test')).toEqual({
    seeds: ['http://a.test/', 'http://b.test/'],
    badLines: [3, 4],
  });
  expect(await read('seeds.csv', 'url,note\na.test,"open\nb.test,fine')).toEqual({
    seeds: ['http://b.test/'],
    badLines: [2],
  });
});

test.each([
  ['# nothing\n', /no usable URL/],
  ['PK\x03\x04\0\0', /not UTF-8 text/],
  ['a'.repeat(2e6), /line 1/],
])('refuses a file without seeds (%#)', async (content, cause) => {
  await expect(read('seeds.txt', content)).rejects.toThrow(cause);
});
