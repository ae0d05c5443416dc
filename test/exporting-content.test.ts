// Text and Markdown in exports.
import fs from 'node:fs';
import path from 'node:path';
import { startReparse, writeExport } from '@crawlfleet/client';
import { exportRows, exportStream, parseExportOptions, type PageNote, type RawExportInput } from '@crawlfleet/export';
import Papa from 'papaparse';
import tar from 'tar-stream';
import { expect, test } from 'vitest';
import { parseLines } from './support/cli.ts';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { markup, page, serveSite, text } from './support/site.ts';

describeEngine('content in exports', 'any', (engine) => {
  async function crawled(seeds: string | string[], settings = {}) {
    const handle = await engine.crawl(seeds, settings);
    const notes: PageNote[] = [];
    const source = { ...engine, crawl: handle.crawl, onNote: (note: PageNote) => notes.push(note) };
    const options = (input: RawExportInput) => parseExportOptions(input, handle.crawl.settings);
    async function rows(input: RawExportInput) {
      const all = [];
      for await (const row of exportRows(source, options(input))) all.push(row);
      return all;
    }
    async function folder() {
      const root = scratchFolder();
      const result = await writeExport(source, options({ format: 'markdown' }), root);
      const read = (name: string) => fs.readFileSync(path.join(root, name), 'utf8');
      const index = Papa.parse<Record<string, string>>(read('index.csv').trim(), { header: true }).data;
      return { result, read, index };
    }
    return { handle, source, notes, options, rows, folder };
  }

  test("--content and --drop choose the text, and an export's own replace the crawl's", async () => {
    const site = await serveSite({ '/': text('<main><p>Menu</p><div id=a><p>One</p><p class=b>Two</p></div></main>') });
    const { rows, options } = await crawled(site.seed, { content: '#a', drop: ['.b'] });
    const textBy = async (input: RawExportInput) => (await rows({ with: 'text', ...input }))[0].text;
    expect(await textBy({})).toBe('One');
    expect(await textBy({ drop: '' })).toBe('One\n\nTwo');
    expect(await textBy({ content: 'none' })).toBe('Menu\n\nOne');
    await expect(textBy({ drop: 'p >' })).rejects.toMatchObject({ code: 'bad_selector', field: 'drop' });
    expect(() => options({ content: 'main' })).toThrow('with text or Markdown');
  });

  test('chunks link to their sections, and may leave out addresses', async () => {
    const html = '<title>Port</title><main><h1>Tides</h1><p>See <a href=/>all</a><h2 id=ebb>Ebb</h2><p>Out</main>';
    const site = await serveSite({ '/': text(html) });
    const { source, options, rows } = await crawled(site.seed);
    const stream = await exportStream(source, options({ format: 'chunks', linkUrls: false }));
    expect(parseLines(Buffer.concat(await stream.toArray()).toString())).toEqual([
      { url: site.seed, title: 'Port', headings: ['Tides'], markdown: '# Tides\n\nSee all' },
      { url: `${site.seed}#ebb`, title: 'Port', headings: ['Tides', 'Ebb'], markdown: '## Ebb\n\nOut' },
    ]);
    expect((await rows({ with: 'markdown', linkUrls: false }))[0].markdown).toContain('See all');
    expect(() => options({ format: 'chunks', chunkSize: '99' })).toThrow('from 100');
    expect(() => options({ chunkSize: 500 })).toThrow('for the format chunks');
    expect(() => options({ with: 'text', linkUrls: false })).toThrow('with Markdown');
  });

  test('metadata is JSON in a cell of CSV, and what was left out of it is noted', async () => {
    const html = '<meta name=author content="Ann Lee"><script type=application/ld+json>{broken</script><p>Tides';
    const site = await serveSite({ '/': text(html) });
    const { source, options, notes } = await crawled(site.seed);
    const stream = await exportStream(source, options({ format: 'csv', with: 'metadata' }));
    const [row] = Papa.parse(Buffer.concat(await stream.toArray()).toString(), { header: true }).data;
    expect(JSON.parse(row.metadata)).toEqual({
      author: 'Ann Lee',
      published: null,
      jsonLd: [],
      microdata: [],
      openGraph: {},
    });
    expect(row.contentNote).toBe('bad_metadata: A script of JSON-LD is not JSON, and was left out.');
    expect(notes).toMatchObject([{ code: 'bad_metadata' }]);
  });

  test('rows keep their order and their own text, whichever page is read first', async () => {
    const links = Array.from({ length: 40 }, (_, index) => `/${index}`);
    const site = await serveSite({
      '/': page('home', ...links),
      '*': (response, { url }) => response.end(`<main><h1>${url}</h1>${'<p>Tide.'.repeat(url === '/3' ? 5000 : 1)}`),
    });
    const rows = await (await crawled(site.seed)).rows({ columns: 'text' });
    expect(rows.slice(1).map((row) => row.text?.split('\n')[0])).toEqual(links);
  });

  test('each page without its usual content says why, in its row and in the index', async () => {
    const site = await serveSite({
      '/': page('home', '/picture', '/blank', '/lost', '/notes.txt', '/absent'),
      '/picture': text('GIF89a', 'image/gif'),
      '/blank': text('<title>Blank</title>'),
      '/lost': page('lost'),
      '/notes.txt': text('a <b> ```', 'text/plain'),
    });
    const { handle, rows, notes, folder } = await crawled(site.seed, { accept: ['*/*'] });
    await engine.database.query(`UPDATE pages SET segment_id = NULL WHERE crawl_id = $1 AND title = 'lost'`, [
      handle.crawl.id,
    ]);
    const exported = await rows({ with: 'text,markdown' });
    expect(exported.slice(1).map((row) => [row.text, row.contentNote?.split(':')[0]])).toEqual([
      [null, 'not_text'],
      ['', 'empty'],
      [null, 'no_bytes'],
      ['a <b> ```', undefined],
      [null, undefined],
    ]);
    expect(exported[4].markdown).toBe('````\na <b> ```\n````');
    expect(notes.map(({ url }) => url.replace(site.origin, ''))).toEqual(['/picture', '/blank', '/lost']);

    const { result, index } = await folder();
    expect(result).toEqual({ missing: 1, noted: 2, duplicates: 0 });
    expect(index.map(({ file }) => file !== '')).toEqual([true, false, true, false, true]);
    expect(index.map(({ contentNote }) => contentNote)).toEqual(
      exported.slice(0, 5).map((row) => row.contentNote ?? ''),
    );
  });

  test('a Markdown file has a safe name of its own, whatever else was crawled', async () => {
    const long = [1, 2, 3, 4, 5, 6].map((level) => `/${level}${'名'.repeat(90)}`).join('');
    const links = ['/a', '/A', '/a/', '/a.html', '/a?x', '/a/b', '/..%2F..%2Fout', '/con/nul', long];
    const site = await serveSite({
      '/': page('home', ...links),
      '*': (response, { url }) => response.end(`${markup('t')}<p>Text of ${url}`),
    });
    const { source, options, folder } = await crawled(site.seed);
    const names = (await folder()).index.map(({ file }) => file);
    expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(links.length + 1);
    for (const name of names) expect(name).toMatch(/^(?:(?!con\/)[\w名-]+\/){1,5}[\w名-]{1,70}\.md$/);

    const alone = await (await crawled(`${site.origin}/a.html`)).folder();
    expect(alone.index.map(({ file }) => file)).toEqual([names[4]]);

    const entries = tar.extract();
    (await exportStream(source, options({ format: 'markdown' }))).pipe(entries);
    const packed = [];
    for await (const entry of entries) packed.push(entry.resume().header.name);
    expect(packed).toEqual([...names, 'index.csv']);
  });

  test('front matter holds what a page says as text, and a reparse gives old rows their description', async () => {
    const head = '<title>no: "a" \\ #b\u2028c</title><meta name=description content=" Tides\n---\nand &amp; ropes ">';
    const site = await serveSite({ '/': text(`${head}<h1>Harbour</h1>`, undefined, { 'x-robots-tag': 'noindex' }) });
    const { handle, rows, folder } = await crawled(site.seed);
    await engine.database.query('UPDATE pages SET description = NULL WHERE crawl_id = $1', [handle.crawl.id]);
    await startReparse(engine, handle.crawl);
    await expect.poll(() => rows({})).toMatchObject([{ noindex: true, description: 'Tides --- and & ropes' }]);

    const { index, read } = await folder();
    expect(read(index[0].file).split('\n')).toEqual([
      '---',
      `url: "${site.seed}"`,
      String.raw`title: "no: \"a\" \\ #b\u2028c"`,
      'description: "Tides --- and & ropes"',
      expect.stringMatching(/^fetchedAt: "20.*Z"$/),
      'noindex: true',
      '---',
      '',
      '# Harbour',
      '',
    ]);
  });
});
