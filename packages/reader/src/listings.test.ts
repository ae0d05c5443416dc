import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_LINKS } from './links.ts';
import { MAX_SITEMAP_BYTES } from '@crawlfleet/model';
import { ORIGIN, pathsOf, read } from './test-pages.ts';

const readListing = (body, options) =>
  read(body, { type: 'application/xml', sitemaps: true, kind: 'sitemap', ...options });
const entry = (path) => `<url><loc>${ORIGIN}${path}</loc></url>`;
const ONE = `<?xml version="1.0"?><!-- made by hand --><urlset>${entry('/a')}</urlset>`;
const WARNING = '<br />\n<b>Warning</b>: Undefined $x in <b>/srv/map.php</b> on line <b>3</b><br />\n';
const GZIP = { headers: [['Content-Encoding', 'gzip']] };

test.each([
  ['a sitemap', ONE],
  ['one after a BOM and white space', `\ufeff\n  <urlset><url><loc>\n ${ORIGIN}/a\n</loc></url></urlset>`],
  ['one in UTF-16', Buffer.from(`\ufeff${ONE}`, 'utf16le')],
  ['one served as HTML', ONE, { type: 'text/html', kind: 'page' }],
  ['one after a warning', WARNING + ONE, { type: 'text/html' }],
  [
    'a linked one after a warning',
    WARNING + ONE.replace('<urlset', '<urlset xmlns="x"'),
    { type: 'text/html', kind: 'page' },
  ],
  ['text after a warning', `${WARNING}${ORIGIN}/a\n`, { type: 'text/html' }],
  [
    'a page that quotes one as a page',
    '<p><a href=/a></a><urlset><url><loc>/no</loc></url>',
    { type: 'text/html', kind: 'page' },
  ],
  ['entries without loc', `<urlset><url>${ORIGIN}/a</url></urlset>`],
  ['one without loc, after its date', `<urlset><url><lastmod>2020-01-01</lastmod>${ORIGIN}/a</url></urlset>`],
  ['one after many warnings', WARNING.repeat(1000) + ONE, { type: 'text/html' }],
  ['a .gz file', gzipSync(ONE), { type: 'application/octet-stream' }],
  ['a .gz file that is also coded', gzipSync(gzipSync(ONE)), GZIP],
  ['prefixes and CDATA', `<s:urlset><s:url><s:loc><![CDATA[${ORIGIN}/a]]></s:loc></s:url></s:urlset>`],
  ['images', `<urlset><url><image:image><image:loc>/i</image:loc></image:image><loc>/a</loc></url></urlset>`],
  ['one cut off in a URL', `<urlset>${entry('/a')}<url><loc>${ORIGIN}/b`],
  ['text', `\ufeff${ORIGIN}/a \r\n\r\nnot a URL\n`, { type: 'text/plain' }],
  ['text cut off in a URL', `${ORIGIN}/a\n${ORIGIN}/b`, { type: 'text/plain', truncated: true }],
  ['RSS', '<rss><channel><link>/home</link><item><link>/a</link><guid>http://x.org/</guid></item></channel></rss>'],
  [
    'RSS with only a guid',
    `<rss><item><guid>${ORIGIN}/a</guid></item><item><guid isPermaLink="false">${ORIGIN}/b</guid></item></rss>`,
  ],
  ['RSS 1.0', '<rdf:RDF><item><description><![CDATA[<link>/no</link>]]></description><link>/a</link></item></rdf:RDF>'],
  ['Atom', '<feed><link href="/home"/><entry><link rel="enclosure" href="/mp3"/><link href="/a"/></entry></feed>'],
  ['Atom with bases', '<feed xml:base="/x/y/"><entry xml:base="../"><link href="../a"/></entry></feed>'],
])('reads %s', async (_, body, options) => {
  expect(pathsOf((await readListing(body, options)).links)).toEqual(['/a']);
});

test('reads entities, and keeps a bare ampersand', async () => {
  const { links } = await readListing(`<urlset>${entry('/?a=1&amp;b=2&copy=3')}</urlset>`);
  expect(pathsOf(links)).toEqual(['/?a=1&b=2&copy=3']);
});

test('language alternates follow the entries', async () => {
  const alternate = (path) => `<xhtml:link rel="alternate" hreflang="de" href="${ORIGIN}${path}"/>`;
  const first = `<url>${alternate('/de')}${alternate('/a')}<xhtml:link media="print" href="/no"/><loc>/a</loc></url>`;
  expect(pathsOf((await readListing(`<urlset>${first}${entry('/b')}</urlset>`)).links)).toEqual(['/a', '/b', '/de']);
});

test.each([
  '<sitemap><loc>/s.xml</loc></sitemap>',
  `<sitemap>\n ${ORIGIN}/s.xml\n<lastmod>2030-01-01</lastmod></sitemap>`,
  `<sitemap><url>${ORIGIN}/s.xml</url></sitemap>`,
  '<url><loc>/s.xml</loc></url>',
  `\n${ORIGIN}/s.xml\n`,
])('an index of %j gives sitemaps', async (entries) => {
  const page = await readListing(`<sitemapindex>${entries}</sitemapindex>`);
  expect(page).toMatchObject({ links: [], sitemaps: [`${ORIGIN}/s.xml`] });
});

test('nothing is read without --sitemaps', async () => {
  const html = '<link rel=alternate type="application/atom+xml" href=/atom>';
  expect(pathsOf((await read(html, { sitemaps: true })).feeds)).toEqual(['/atom']);
  expect((await read(html)).feeds).toEqual([]);
  expect((await readListing(ONE, { sitemaps: false })).links).toEqual([]);
});

test('takes 50,000 URLs whatever --max-size is, and counts the rest', async () => {
  const entries = Array.from({ length: MAX_LINKS + 3 }, (_, n) => entry(`/${n}`));
  const page = await readListing(gzipSync(`<urlset>${entries.join('')}</urlset>`), { ...GZIP, maxSize: 1e6 });
  expect([page.links.length, page.refusedLinks, page.truncated]).toEqual([MAX_LINKS, 3, false]);
});

test('stops at 50 MB', async () => {
  const parts = [`<urlset>${entry('/a')}`, Buffer.alloc(MAX_SITEMAP_BYTES, ' '), entry('/late')];
  const page = await readListing(Buffer.concat(parts.map((part) => gzipSync(part, { level: 1 }))));
  expect(page).toMatchObject({ links: [`${ORIGIN}/a`], truncated: true });
});
