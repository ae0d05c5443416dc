import { load } from 'cheerio';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { readLinks } from './read-links.ts';
import { captureOf, ORIGIN, read } from './test-pages.ts';

const linksOf = (body, served = {}) =>
  readLinks(captureOf(body, served), { ...DEFAULT_SETTINGS, sitemaps: true }).map(({ url, kind, rel, text }) => [
    url.replace(ORIGIN, ''),
    kind,
    rel,
    text,
  ]);

test('gives each link and embed in order, with its kind, rel and text', () => {
  const html = `<link rel=StyleSheet href=/a.css><link rel=alternate type=application/rss+xml href=/feed title=News>
    <link rel=canonical href=/c><a href=one rel=" NoFollow  ugc">The <b>fi</b>rst<br>one &amp; 1 < 2<script>x</script></a>
    <a href=one><img src=i.png alt="A logo"></a><a href=/icon aria-label=Close><svg><title>x</title></svg></a>
    <map><area href=/area alt=North></map>after<iframe src=/frame title=Map></iframe><a href=mailto:a@b>mail</a>
    <template><a href=/inert>no</a></template><a href=/open>never closed`;
  expect(linksOf(html, { headers: [['Link', '</2>; rel="next"']] })).toEqual([
    ['/a.css', 'asset', 'stylesheet', ''],
    ['/feed', 'feed', 'alternate', 'News'],
    ['/dir/one', 'page', 'nofollow ugc', 'The first one & 1 < 2'],
    ['/dir/one', 'page', '', 'A logo'],
    ['/dir/i.png', 'asset', '', 'A logo'],
    ['/icon', 'page', '', 'Close'],
    ['/area', 'page', '', 'North'],
    ['/frame', 'page', '', 'Map'],
    ['/open', 'page', '', 'never closed'],
    ['/2', 'page', 'next', ''],
  ]);
});

test("reads text in the page's charset, and cuts a long one", () => {
  const body = Buffer.from(`<a href=/a>\xd6\xd0&eacute;</a><a href=/b>${'<i>long </i>'.repeat(900)}</a>`, 'latin1');
  const [first, second] = linksOf(body, { type: 'text/html; charset=gbk' });
  expect(first[3]).toBe('中é');
  expect(second[3]).toHaveLength(1000);
});

test('reads stylesheets, sitemaps and a rendered page', () => {
  expect(linksOf('p { background: url(a.png) }', { type: 'text/css' })).toEqual([['/dir/a.png', 'asset', '', '']]);
  const index = `<sitemapindex><sitemap><loc>${ORIGIN}/s.xml</loc></sitemap></sitemapindex>`;
  expect(linksOf(index, { type: 'text/xml' })).toEqual([['/s.xml', 'sitemap', '', '']]);
  const dom = '<a href="#/route">Route</a><img src="/i.png" alt="Now">';
  expect(linksOf('<a href=/gone>x</a><img src=/i.png alt=Before>', { dom })).toEqual([
    ['/dir/page#/route', 'page', '', 'Route'],
    ['/i.png', 'asset', '', 'Now'],
  ]);
});

const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));
const oneOf = (pieces) => fc.constantFrom(...pieces.split('|'));

test('finds the pages that a crawl finds, in tag soup', async () => {
  const link = fc
    .tuple(oneOf('a href|area href|iframe src|frame src|base href|link rel=next href|a xlink:href'), fc.nat(99))
    .map(([start, number]) => `<${start}=${number}/>`);
  const debris = oneOf(
    '<svg>|</svg>|<math>|<template>|</template>|</iframe>|<style>|</style>|<!--|-->|</a>|<p>|<a href>',
  );
  const property = fc.asyncProperty(joined(fc.oneof(link, debris), 20), async (html) => {
    const found = readLinks(captureOf(html), DEFAULT_SETTINGS).filter(({ kind }) => kind === 'page');
    expect(new Set(found.map(({ url }) => url))).toEqual(new Set((await read(html)).links));
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

test("agrees with cheerio on anchors' text", () => {
  const inner = joined(oneOf('a|b c|中| |\n|&amp;|&copy|&#x41;|< |<q>|</q>|<span title=">">|</span>|<!-- x -->'), 8);
  const property = fc.property(fc.array(inner, { maxLength: 4 }), (texts) => {
    const html = texts.map((text, index) => `<a href=/${index}>${text}</a>between`).join('');
    const $ = load(html);
    const expected = [...$('a')].map((anchor) => $(anchor).text().replace(/\s+/g, ' ').trim());
    expect(linksOf(html).map((link) => link[3])).toEqual(expected);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
