import fs from 'node:fs';
import path from 'node:path';
import { openReport, writeExport } from '@crawlfleet/client';
import { exportRows, exportStream, parseExportOptions } from '@crawlfleet/export';
import { expect, test } from 'vitest';
import { parseLines } from './support/cli.ts';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { page, reply, serveSite, text } from './support/site.ts';

const prose = (topic) =>
  Array.from(
    { length: 8 },
    (_, at) => `<p>Part ${at} on ${topic}. ${'The boats come in with the tide. '.repeat(6)}</p>`,
  ).join('');

function article(name, { title = name, body = prose(name), more = '', canonical = '', outside = '' } = {}) {
  const link = canonical && `<link rel=canonical href="${canonical}">`;
  return text(`<title>${title}</title>${link}<main><h1>${name}</h1>${body}${more}</main>${outside}`);
}

describeEngine('duplicates', 'any', (engine) => {
  async function crawled(routes) {
    const site = await serveSite({ '/': page('Home', ...Object.keys(routes)), ...routes });
    const source = { ...engine, crawl: (await engine.crawl(site.seed)).crawl };
    const options = (input) => parseExportOptions(input, source.crawl.settings);
    const local = (line) => line.replaceAll(site.origin, '');
    async function report(kind = 'duplicates' as const) {
      const { rows, count } = await openReport(source, kind);
      const lines = [];
      for await (const batch of rows) lines.push(...batch.map((row) => local(Object.values(row).join(' ').trim())));
      return { lines, count };
    }
    return { source, options, local, report };
  }

  test('each has its reason, and the canonical page is kept though it is found later', async () => {
    const list = (...items) => `<ul>${items.map((item) => `<li>${item}`).join('')}</ul>`;
    const { report } = await crawled({
      '/print/tides': article('Tides', { title: 'Print: Tides', more: '<p>Copyright the Harbour Times</p>' }),
      '/old/tides': article('Tides', { canonical: '/tides' }),
      '/tides': article('Tides', { more: '<p><a href=/print/tides>Print this page</a></p>' }),
      '/fog': article('Fog'),
      '/mist': article('Fog'),
      '/news/fog': article('Fog', { more: '<p>132 views</p>', outside: '<footer>News</footer>' }),
      '/p/7': article('Fog', { title: 'Fog | Harbour', more: '<p>Printed at 10:15.</p>' }),
      '/boats': article('Boats', { more: list('Ark', 'Barge') }),
      '/boats?sort=down': article('Boats', { more: list('Barge', 'Ark'), canonical: '/boats' }),
      '/fog?reply=3': article('Fog', { more: '<p>Replying to Ann</p>', canonical: '/fog' }),
      '/x': article('Loop', { canonical: '/y' }),
      '/y': article('Loop', { canonical: '/x' }),
    });
    expect((await report()).lines).toEqual([
      '/print/tides /tides print_version',
      '/old/tides /tides canonical',
      '/mist /fog same_bytes',
      '/news/fog /fog same_content',
      '/p/7 /fog print_version',
      '/boats?sort=down /boats canonical',
      '/fog?reply=3 /fog canonical',
      '/y /x canonical',
    ]);
  });

  test('a print that has a price of its own is a product', async () => {
    const { report } = await crawled({
      '/sea/canvas': article('Sea', { outside: '<aside>£90</aside>' }),
      '/sea/print': article('Sea', { outside: '<aside>£20</aside>' }),
      '/sea/canvas?print=1': article('Sea', { outside: '<div>£90</div><aside>£90</aside>' }),
    });
    expect((await report()).lines).toEqual(['/sea/canvas?print=1 /sea/canvas print_version']);
  });

  test('pages that differ in anything that matters are kept, whatever their canonical says', async () => {
    const shell = text('<title>App</title><div id=app>Loading…</div><script src=/app.js></script>');
    const pairs = {
      name: (n) => ({ title: `Rope ${n}` }),
      price: (n) => ({ more: `<p>Price: ${n}.50</p>` }),
      aside: (n) => ({ outside: `<aside>€${n}</aside>` }),
      colour: (n) => ({ outside: `<aside><p><b>Colour:</b> ${n === 1 ? 'red' : 'blue'}</aside>` }),
      picture: () => ({ more: '<p><img src=photo.jpg alt=Rope></p>' }),
      gallery: (n) => ({ outside: `<aside><img src=/${n}.jpg></aside>` }),
      fact: (n) => ({ more: `<p>It is ${n === 1 ? 'on' : 'off'} by default.</p>` }),
      addition: (n) => ({ more: n === 1 ? '' : '<p>Deprecated.</p>' }),
      year: (n) => ({ more: `<p>Printed in 198${n}.</p>` }),
      list: (n) => ({ more: `<p>See <a href=/>Story ${n}</a></p>` }),
    };
    const routes = Object.entries(pairs).flatMap(([kind, of]) =>
      [1, 2].map((n) => [`/${kind}/${n}/`, article(kind, { ...of(n), canonical: `/${kind}/1/` })]),
    );
    const { report } = await crawled({
      ...Object.fromEntries(routes),
      '/print/fact': article('fact', { more: '<p>It is gone by default.</p>' }),
      '/list': article('List', { more: '<p><a href=/>Ark</a></p>' }),
      '/list?page=2': article('List', { more: '<p><a href=/>Barge</a></p>', canonical: '/list' }),
      '/names-home': article('A', { canonical: '/' }),
      '/names-failed': article('B', { canonical: '/gone' }),
      '/names-unknown': article('C', { canonical: '/never' }),
      '/gone': reply(404),
      '/app/1': shell,
      '/app/2': shell,
      '/blank/1': text('<title>Blank</title>'),
      '/blank/2': text('<title>Blank</title>'),
    });
    expect((await report()).lines).toEqual([]);
  });

  test('exports leave them out and count them: rows when asked, Markdown and chunks by default', async () => {
    const { source, options, local } = await crawled({ '/a': article('A'), '/b': article('A'), '/gone': reply(404) });
    const urls = [];
    for await (const { url } of exportRows(source, options({ unique: true }))) urls.push(local(url));
    expect(urls).toEqual(['/', '/a', '/gone']);
    async function chunked(input) {
      const stream = await exportStream(source, options({ format: 'chunks', ...input }));
      return parseLines(Buffer.concat(await stream.toArray()).toString()).map(({ url }) => local(url));
    }
    expect(await chunked({})).toContain('/a');
    expect(await chunked({})).not.toContain('/b');
    expect(await chunked({ unique: false })).toContain('/b');
    const folder = scratchFolder();
    expect(await writeExport(source, options({ format: 'markdown' }), folder)).toMatchObject({ duplicates: 1 });
    expect(local(fs.readFileSync(path.join(folder, 'index.csv'), 'utf8'))).toContain('\n/b,,A,,/a\r\n');
    expect(() => options({ unique: true, follow: true })).toThrow('cannot follow');
  });

  test('duplicate-titles counts titles, and a page with two URLs once', async () => {
    const twin = (name) => article(name, { title: 'Twin' });
    const { report } = await crawled({
      '/docs/': page('Docs'),
      '/docs/index.html': page('Docs'),
      '/a': twin('A'),
      '/a.html': twin('A'),
      '/b': twin('B'),
    });
    expect(await report('duplicate-titles')).toEqual({ lines: ['/a Twin 2', '/b Twin 2'], count: 1 });
  });
});
