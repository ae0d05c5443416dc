import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { exportFolder, exportStream, parseExportOptions, type RawExportInput } from '@crawlfleet/export';
import iconv from 'iconv-lite';
import Papa from 'papaparse';
import tar from 'tar-stream';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { parseLines } from './support/cli.ts';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { markup, page, serveSite, text, type Route } from './support/site.ts';

describeEngine('export', 'any', (engine) => {
  async function crawled(routes: Record<string, Route>, settings = {}) {
    const site = await serveSite(routes);
    const { crawl } = await engine.crawl(site.seed, settings);
    const source = { ...engine, crawl };
    const options = (input: RawExportInput) => parseExportOptions(input, crawl.settings);
    const bytes = async (input: RawExportInput) =>
      Buffer.concat(await (await exportStream(source, options(input))).toArray());
    return { site, source, options, bytes };
  }

  test('writes CSV that a spreadsheet reads as text, and selects rows and columns', async () => {
    const titles = ['=1+1', '+1+1', '-A1', '@SUM(A1)', '中文, "quoted"; more'];
    const { bytes, options } = await crawled({
      '/': page('home', ...titles.map((_, index) => `/${index}`), '/missing'),
      ...Object.fromEntries(titles.map((title, index) => [`/${index}`, page(title)])),
    });
    const csv = (await bytes({ format: 'CSV', columns: 'Title, depth', state: 'done' })).toString();
    expect(csv).toMatch(/^\ufefftitle,depth\r\n/);
    expect(
      Papa.parse<string[]>(csv.trim())
        .data.slice(2)
        .map(([title]) => title),
    ).toEqual(["'=1+1", "'+1+1", "'-A1", "'@SUM(A1)", titles[4]]);
    expect(parseLines((await bytes({ state: 'failed', columns: 'status' })).toString())).toEqual([{ status: 404 }]);
    expect(await bytes({ host: 'elsewhere.test' })).toHaveLength(0);
    expect(() => options({ columns: 'titel' })).toThrow(/"titel" is not one of url/);
  });

  test('writes WARC that warcio reads, with each payload as it was sent', async () => {
    const packed = gzipSync(markup('packed', '/chunked', '/long'));
    const { bytes } = await crawled(
      {
        '/': text(packed, 'text/html', { 'content-encoding': 'gzip' }),
        '/chunked': (response) => response.write('<title>in ', () => response.end('chunks</title>')),
        '/long': text('x'.repeat(9000)),
      },
      { maxSize: 5000, header: ['X-Key: s3cret'] },
    );
    const records = [];
    for await (const record of new WARCParser(Readable.from([await bytes({ format: 'warc' })]))) {
      const payload = Buffer.from(await record.readFully(false));
      expect(record.warcHeaders.statusline).toBe('WARC/1.1');
      expect(record.httpHeaders?.headers.has('x-key')).toBeFalsy();
      if (record.warcType === 'response')
        expect(record.warcPayloadDigest).toBe(`sha256:${createHash('sha256').update(payload).digest('hex')}`);
      records.push({ type: record.warcType, payload, cut: record.warcHeader('WARC-Truncated') });
    }
    expect(records.map(({ type }) => type).join()).toBe('warcinfo,request,response,request,response,request,response');
    expect([records[2].payload, records[4].payload.toString(), records[6].cut]).toEqual([
      packed,
      '<title>in chunks</title>',
      'length',
    ]);
  });

  test('writes files that no URL can misplace or overwrite, in a folder or a tar archive', async () => {
    const links = [
      '/a',
      '/A',
      '/a/',
      '/a?x',
      '/..%2F..%2Fout',
      '/%2e%2e%5cout',
      '/index.csv',
      '/con',
      `/${'名'.repeat(400)}`,
    ];
    const { site, source, options, bytes } = await crawled({
      '/': page('home', ...links),
      '*': (response, { url }) => response.end(markup(url!)),
    });
    const parent = scratchFolder();
    const folder = path.join(parent, 'pages');
    await exportFolder(source, options({ format: 'files' }), folder);
    const index = Papa.parse<Record<string, string>>(fs.readFileSync(path.join(folder, 'index.csv'), 'utf8').trim(), {
      header: true,
    }).data;
    expect(new Set(index.map(({ file }) => file.toLowerCase())).size).toBe(links.length + 1);
    for (const { url, file } of index.slice(1))
      expect(fs.readFileSync(path.join(folder, file), 'utf8')).toBe(markup(url.replace(site.origin, '')));
    expect(fs.readdirSync(parent)).toEqual(['pages']);
    await expect(exportFolder(source, options({ format: 'files' }), folder)).rejects.toThrow(/not empty/);

    const entries = tar.extract();
    entries.end(await bytes({ format: 'files' }));
    const names = [];
    for await (const entry of entries) names.push(entry.resume().header.name);
    expect(names).toEqual([...index.map(({ file }) => file), 'index.csv']);
  });

  test('adds links, text and Markdown, in the right charset and without the navigation', async () => {
    const prose = '网络爬虫按照一定的规则自动抓取网页，再从中提取标题和链接。';
    const body = `<title>爬虫</title><nav><a href=/menu>菜单</a></nav><article><h2>简介</h2><p>${prose}<a href=more>更多</a></article>`;
    const { site, bytes } = await crawled({ '/': text(iconv.encode(body, 'gbk'), 'text/html') });
    const [row, missing] = parseLines((await bytes({ with: 'links,text,markdown' })).toString());
    expect(row).toMatchObject({
      links: [`${site.origin}/menu`, `${site.origin}/more`],
      text: `简介\n\n${prose}更多`,
      markdown: `## 简介\n\n${prose}[更多](${site.origin}/more)`,
    });
    expect(missing).toMatchObject({ links: [], text: null });
    expect(
      await engine.database.query('SELECT title, charset FROM crawlfleet.page_rows WHERE url = $1', [site.seed]),
    ).toEqual([{ title: '爬虫', charset: 'GBK' }]);
  });
});
