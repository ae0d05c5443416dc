import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { writeExport } from '@crawlfleet/client';
import { getBlob, putBlob, type Sql } from '@crawlfleet/database';
import { exportRows, parseExportOptions, type RawExportInput, type Source } from '@crawlfleet/export';
import { deleteCrawl } from '@crawlfleet/frontier';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { page, serveSite } from './support/site.ts';

const MIB = 1 << 20;

describeEngine('exports that are large or cut short', 'both', (engine) => {
  async function crawled(pages: number): Promise<Source> {
    const paths = Array.from({ length: pages - 1 }, (_, index) => `/${index}`);
    const site = await serveSite({
      '/': page('home', ...paths),
      ...Object.fromEntries(paths.map((at) => [at, page(at)])),
    });
    return { ...engine, crawl: (await engine.crawl(site.seed)).crawl };
  }

  /** The database, with a step between each query's answer and its caller. */
  const watched = (onAnswer: (rows: Record<string, unknown>[]) => unknown): Sql => ({
    async query<Result>(...query: Parameters<Sql['query']>) {
      const rows = await engine.database.query<Record<string, unknown>>(...query);
      await onAnswer(rows);
      return rows as Result[];
    },
  });
  const afterFirstRows = (act: () => unknown) => watched((rows) => rows[0]?.['url'] && act());
  const write = (source: Source, input: RawExportInput, output: string) =>
    writeExport(source, parseExportOptions(input, source.crawl.settings, output), output);

  test.for(['jsonl', 'csv', 'warc', 'wacz', 'files'])('a delete or an abort leaves no part of %s', async (format) => {
    const source = await crawled(2);
    const folder = scratchFolder();
    const earlier = path.join(folder, 'earlier');
    if (format !== 'files') fs.writeFileSync(earlier, 'whole');
    const expectUntouched = () => {
      expect(fs.readdirSync(folder, { recursive: true })).toEqual(['earlier']);
      if (format !== 'files') expect(fs.readFileSync(earlier, 'utf8')).toBe('whole');
    };

    const stop = new AbortController();
    const aborted = { ...source, signal: stop.signal, database: afterFirstRows(() => stop.abort()) };
    await expect(write(aborted, { format }, earlier)).rejects.toMatchObject({ name: 'AbortError' });
    expectUntouched();

    const database = afterFirstRows(() => deleteCrawl(engine.database, source.crawl, async () => {}));
    await expect(write({ ...source, database }, { format }, earlier)).rejects.toMatchObject({ code: 'no_such_crawl' });
    expectUntouched();
  });

  test('a follower that goes on from a cursor does not replace the rows before it', async () => {
    const [source, file] = [await crawled(2), path.join(scratchFolder(), 'rows.jsonl')];
    await write(source, { follow: true }, file);
    const rows = fs.readFileSync(file, 'utf8');
    const since = JSON.parse(rows.split('\n')[0]).cursor;
    await expect(write(source, { follow: true, since }, file)).rejects.toMatchObject({ code: 'output_exists' });
    expect(fs.readFileSync(file, 'utf8')).toBe(rows);
  });

  test("the output's extension names the format, unless one is given", async () => {
    const source = await crawled(1);
    const folder = scratchFolder();
    const written = async (name: string, input: RawExportInput = {}) => {
      await write(source, input, path.join(folder, name));
      return fs.readFileSync(path.join(folder, name));
    };
    for (const name of ['a.csv', 'b.jsonl.CSV']) expect(String(await written(name))).toMatch(/^\ufeffurl,/);
    for (const name of ['a.warc.gz', 'b.Warc.GZ', 'c.warc']) {
      expect(String(gunzipSync(await written(name)))).toMatch(/^WARC\/1.1/);
    }
    for (const name of ['a.jsonl', 'a.json', 'csv', 'a.csv.txt'])
      expect(String(await written(name))).toMatch(/^{"url"/);
    expect(String(await written('c.csv', { format: 'jsonl' }))).toMatch(/^{"url"/);
    expect((await written('a.WACZ')).toString('latin1', 0, 2)).toBe('PK');
    expect((await written('a.tar')).toString('latin1', 257, 262)).toBe('ustar');
    fs.mkdirSync(path.join(folder, 'b.tar'));
    await write(source, { format: 'files' }, path.join(folder, 'b.tar'));
    expect(fs.readdirSync(path.join(folder, 'b.tar'))).toContain('index.csv');
  });

  test('a link stays a link, and its file is replaced only by a whole export', async () => {
    const source = await crawled(1);
    const link = path.join(scratchFolder(), 'latest');
    fs.symlinkSync('rows.jsonl', link);
    await write(source, { columns: 'title' }, link);
    const database = afterFirstRows(() => deleteCrawl(engine.database, source.crawl, async () => {}));
    await expect(write({ ...source, database }, {}, link)).rejects.toThrow('has been deleted');
    expect(fs.readlinkSync(link)).toBe('rows.jsonl');
    expect(fs.readFileSync(link, 'utf8')).toBe('{"title":"home"}\n');
  });

  test('rows with large fields or data are read a few at a time, by a follower too', async () => {
    const source = await crawled(6);
    await engine.database.query(
      `UPDATE pages SET fields = json_build_object('a', ARRAY[repeat('a', $2)]), data = to_json(repeat('b', $2))
       WHERE crawl_id = $1`,
      [source.crawl.id, MIB],
    );
    for (const input of [{}, { follow: true }]) {
      const reads: number[] = [];
      const database = watched((rows) => reads.push(JSON.stringify(rows).length));
      const urls = new Set<string>();
      for await (const row of exportRows({ ...source, database }, parseExportOptions(input, source.crawl.settings))) {
        expect(row.data).toHaveLength(MIB);
        urls.add(row.url);
      }
      expect(urls.size).toBe(6);
      expect(Math.max(...reads)).toBeLessThan(8 * MIB);
    }
  });

  test('a large segment is read whole or by span', async () => {
    const bytes = Buffer.alloc(9 * MIB, 'eleven long');
    await putBlob(engine.database, 'a/large', bytes);
    const { database } = engine;
    expect(bytes.equals((await getBlob(database, 'a/large'))!)).toBe(true);
    expect(bytes.subarray(5).equals((await getBlob(database, 'a/large', { offset: 5, length: 10 * MIB }))!)).toBe(true);
    expect(await getBlob(database, 'a/large', { offset: 10 * MIB, length: 1 })).toHaveLength(0);
    expect(String(await getBlob(database, 'a/large', { offset: 11 * 30_000 + 7, length: 4 }))).toBe('long');
    expect(await getBlob(database, 'a/none')).toBeNull();
  });
});
