import { exportStream, parseExportOptions, type PageNote, type RawExportInput } from '@crawlfleet/export';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { parseLines } from './support/cli.ts';
import { describeEngine } from './support/engine.ts';
import { page, serveSite } from './support/site.ts';

describeEngine('export --items', 'any', (engine) => {
  /** A page for each value, which is its `data`, or its `dataError` if it is an error. */
  async function crawled(values: unknown[], settings = {}) {
    const site = await serveSite({
      '/': page('home', ...values.map((_, index) => `/${index}`)),
      ...Object.fromEntries(values.map((_, index) => [`/${index}`, page(`page ${index}`)])),
    });
    const { crawl } = await engine.crawl(site.seed, settings);
    const at = (index: number) => new URL(`/${index}`, site.seed).href;
    for (const [index, value] of values.entries()) {
      await engine.database.query(
        `UPDATE pages SET data = $3::text::json, data_error = $4
         WHERE crawl_id = $1 AND url_id = (SELECT id FROM urls WHERE crawl_id = $1 AND url = $2)`,
        [crawl.id, at(index), ...(value instanceof Error ? [null, value.message] : [JSON.stringify(value), null])],
      );
    }
    const notes: PageNote[] = [];
    async function text(input: RawExportInput) {
      const options = parseExportOptions({ items: true, ...input }, crawl.settings);
      const stream = await exportStream({ ...engine, crawl, onNote: (note) => notes.push(note) }, options);
      return Buffer.concat(await stream.toArray()).toString();
    }
    const lines = async (input: RawExportInput = {}) => parseLines(await text(input));
    const table = async (input: RawExportInput = {}) =>
      Papa.parse<string[]>((await text({ ...input, format: 'csv' })).trim(), { delimiter: ',' }).data;
    return { at, notes, lines, table };
  }

  test('gives every record and every key, whatever their shape', async () => {
    const odd = JSON.parse('{"url":"own","data.url":"other","__proto__":1,"constructor":2,"data":"plain"}');
    const { at, notes, lines, table } = await crawled([
      [{ sku: 'a' }, { sku: 'b', tags: ['x', 'y'] }],
      [0, [1]],
      [],
      new Error('extract: no price'),
      odd,
    ]);
    expect((await lines()).slice(0, 4)).toEqual([
      { url: at(0), sku: 'a' },
      { url: at(0), sku: 'b', tags: ['x', 'y'] },
      { url: at(1), value: 0 },
      { url: at(1), value: [1] },
    ]);
    expect(notes).toEqual([{ url: at(3), code: 'data_error', message: 'extract: no price' }]);
    expect(await table()).toEqual([
      ['url', 'sku', 'tags', 'value', 'data.url', 'data.data.url', '__proto__', 'constructor', 'data'],
      [at(0), 'a', '', '', '', '', '', '', ''],
      [at(0), 'b', '["x","y"]', '', '', '', '', '', ''],
      [at(1), '', '', '0', '', '', '', '', ''],
      [at(1), '', '', '[1]', '', '', '', '', ''],
      [at(4), '', '', '', 'own', 'other', '1', '2', 'plain'],
    ]);
    expect(await lines({ columns: 'url,page.dataError' })).toContainEqual({
      url: at(3),
      'page.dataError': 'extract: no price',
    });
  });

  test('picks keys and paths, of items and of rows, and tells of one that no record has', async () => {
    const { notes, table } = await crawled([{ title: 'own', offer: { price: 3 } }, [{ title: 'a' }, { title: 'b' }]]);
    expect((await table({ columns: 'title,page.title,data.offer.price,titel' })).slice(1)).toEqual([
      ['own', 'page 0', '3', ''],
      ['a', 'page 1', '', ''],
      ['b', 'page 1', '', ''],
    ]);
    expect(notes).toMatchObject([{ code: 'no_such_key', message: expect.stringContaining('titel') }]);
    expect((await table({ items: false, columns: 'title,data.title,data.1.title' })).slice(2)).toEqual([
      ['page 0', 'own', ''],
      ['page 1', '["a","b"]', 'b'],
    ]);
    await expect(table({ columns: 'page.titel' })).rejects.toThrow(/not one of/);
    await expect(table({ follow: true })).rejects.toThrow(/Name the columns/);
  });

  test('keeps numbers as they are, and formulas as text', async () => {
    const plain = ['-15%', '+44 20 7946 0000', '+1 (555) 010-0100', '-3.5', '-1e-3', '-$4.50', '-20 °C', '-', 'a=b'];
    const formulas = [
      '=1',
      '+1+1',
      '-2-3',
      '-A1',
      '@x',
      "-2+3+cmd|' /C calc'!A0",
      '+1 SUM(A1)',
      '-1\n=1',
      '＝1',
      '\t1',
    ];
    const { table } = await crawled([[...plain, ...formulas].map((value) => ({ '=key': value }))]);
    expect((await table()).map(([, cell]) => cell)).toEqual(["'=key", ...plain, ...formulas.map((text) => `'${text}`)]);
  });

  test("loses no item for one who goes on from among a page's items", async () => {
    const { lines } = await crawled([[1, 2]]);
    const [first, last] = await lines({ follow: true });
    expect(await lines({ since: first.cursor })).toEqual([first, last]);
    expect(await lines({ since: last.cursor })).toEqual([]);
  });

  test('gives the pages that --extract matched, in a crawl with no plug-in', async () => {
    const { lines } = await crawled([null], { extract: ['to=a@href'] });
    expect(await lines()).toEqual([{ url: expect.any(String), 'fields.to': ['/0'] }]);
  });

  test('finds a key in the last of many records, and refuses more columns than a spreadsheet has', async () => {
    const many = Array.from({ length: 20_000 }, (_, index) => index);
    const rows = await (await crawled([many, { late: true }])).table();
    expect([rows.length, rows[0], rows.at(-1)?.[2]]).toEqual([20_002, ['url', 'value', 'late'], 'true']);
    const wide = await crawled([many.map((index) => ({ [`k${index}`]: 1 }))]);
    await expect(wide.table()).rejects.toThrow(/16,384 columns/);
  });
});
