import { load } from 'cheerio';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_LINKS } from './links.ts';
import { dropSessionIds } from './session-ids.ts';
import { ORIGIN, pathsOf, read } from './test-pages.ts';

/** Those in the page's own folder come as bare names. */
const assetsOf = async (body, options = {}) =>
  pathsOf((await read(body, { assets: true, ...options })).assets)
    .map((path) => path.replace(/^\/dir\//, ''))
    .join(' ');

describe('a page', () => {
  test.each([
    ['<img src=a><script src=b></script><embed src=c><object data=d></object><image src=e>', 'a b c d e'],
    ['<video src=a poster=b><source src=c><track src=d></video><audio src=e></audio>', 'a b c d e'],
    ['<input type=IMAGE src=a><input src=no><table background=b><td background=c><p src=no>', 'a b c'],
    ['<link rel="alternate stylesheet" href=a><link rel="shortcut icon" href=b><link rel=manifest href=c>', 'a b c'],
    ['<link rel=preload href=a imagesrcset="b 1x, c 2x"><link rel=modulepreload href=d>', 'a b c d'],
    ['<link rel=preconnect href=no><link rel=prefetch href=no><link rel=canonical href=no><a href=no>', ''],
    ['<picture><source srcset="w_1,h_2 1x,b 2x"><img srcset=" , c,, d (x, y) 1w,e"></picture>', 'w_1,h_2 b c d e'],
    ['<img srcset="data:image/gif;base64,R0lG 1x, a 2x" src="blob:http://example.org/1">', 'a'],
    [
      '<img data-src=a.png data-lazy-srcset="b.png 1x, c.png 2x"><noscript><img src=d></noscript>',
      'a.png b.png c.png d',
    ],
    ['<div data-bg=a.jpg data-background-image="url(b.php)"><iframe data-src=/c></iframe>', 'a.jpg b.php /c'],
    ['<img data-lazy=true data-src="/a_{width}.jpg"><div data-bg=dark data-src=/cart/add>', ''],
    [`<style>@import "a?x&amp;y";</style><p style="background:url(&quot;b?x&amp;y&quot;)">`, 'a?x&amp;y b?x&y'],
    ['<svg><use href="a#i"/><use xlink:href=b /><image href=c /><use href=#i /><a href=no /></svg>', 'a b c'],
    ['<svg><path fill="url(a#g)" mask="url(#m)"/><style>p{fill:url(b?x&amp;y)}</style></svg>', 'a b?x&y'],
    ['<img src=a><base href=/b/><p style="background:url(c)"><img src=""><img src=" "><img src=#x>', '/b/a /b/c'],
    ['<template><img src=a><img src="{{ photo }}"></template><!-- <img src=no> --><xmp><img src=no>', 'a'],
    ['<iframe src=a></iframe><iframe srcdoc="<img src=&quot;b&quot;><a href=no>"></iframe>', 'a b'],
    ['<meta name=robots content=nofollow><img src=a src=no><img src=a><img src=page>', 'a'],
  ])('%s', async (html, expected) => {
    expect(await assetsOf(html)).toBe(expected);
  });

  test('has no assets unless they are asked for', async () => {
    expect(await assetsOf('<img src=a>', { assets: false })).toBe('');
  });

  test('embeds what its Link header preloads', async () => {
    const headers = [['Link', '<a.css>; rel=preload; as=style, </2>; rel=next']];
    expect(await assetsOf('<base href=/b/>', { headers })).toBe('a.css');
  });

  test('encodes a query in its own charset', async () => {
    const body = Buffer.from('<img src="\xd6\xd0?q=\xd6\xd0">', 'latin1');
    expect(await assetsOf(body, { type: 'text/html; charset=gbk' })).toBe('%E4%B8%AD?q=%D6%D0');
  });

  test('that was rendered embeds what its DOM and its response name, and what the browser asked for', async () => {
    const rendered = { dom: '<img src="a#/x">', requested: [`${ORIGIN}/dir/a`, `${ORIGIN}/api`] };
    expect(await assetsOf('<script src=b></script>', rendered)).toBe('a b /api');
  });

  test('loses session IDs in its assets', async () => {
    const page = await read('<img src="/a.png;jsessionid=0123456789ABCDEF0123456789ABCDEF">', { assets: true });
    dropSessionIds(page, `${ORIGIN}/`);
    expect(pathsOf(page.assets)).toEqual(['/a.png']);
  });

  test('counts the assets past the limit', async () => {
    const srcset = Array.from({ length: MAX_LINKS + 3 }, (_, index) => index).join(', ');
    const { assets, refusedLinks } = await read(`<img srcset="${srcset}">`, { assets: true });
    expect([assets.length, refusedLinks]).toEqual([MAX_LINKS, 3]);
  });

  test('agrees with cheerio on tag soup', async () => {
    const oneOf = (pieces) => fc.constantFrom(...pieces.split('|'));
    const embed = fc
      .tuple(
        oneOf('img|IMG|embed|script|audio|p'),
        oneOf(' src=| SRC = |/src=| x=">" src=| xsrc='),
        oneOf(`"|'|`),
        fc.nat(99),
      )
      .map(([name, attribute, quote, number]) => `<${name}${attribute}${quote}${number}${quote}>`);
    const debris = oneOf(
      `</script>|</script>|<style>|</style>|<textarea>|</textarea>|<noscript>|<title>|</title>|<!--|-->|<|"|<svg>|</svg>|<div>`,
    );
    const property = fc.asyncProperty(
      fc.array(fc.oneof(embed, debris), { maxLength: 20, size: 'max' }),
      async (pieces) => {
        const html = pieces.join('');
        const elements = [...load(html, { scriptingEnabled: false })('img[src], embed[src], script[src], audio[src]')];
        const expected = elements
          .filter(({ namespace }) => namespace.endsWith('xhtml'))
          .map(({ attribs }) => attribs.src);
        expect(await assetsOf(html)).toBe([...new Set(expected)].join(' '));
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 500 });
  });
});

describe('a stylesheet', () => {
  const served = { type: 'text/css', path: '/dir/sheet.css' };

  test.each([
    [`@import "a" screen; @IMPORT url(b); @import url( 'c' ) layer(x) supports(background: url(no));`, 'a b c'],
    ['@font-face { src: local("No"), url(a.eot?#iefix) format("eot"), URL( ../b ) }', 'a.eot? /b'],
    ['p { background: image-set("a" 1x type("image/avif"), url(b) 2x), -webkit-image-set("c" 1x) }', 'a b c'],
    ['/* url(no) */ p { content: "url(no)"; background: url(data:image/gif;base64,R0), url(#no), url(), url("") }', ''],
    ['@namespace url(no); @supports (mask: url(no)) { @media print { p { --x: url(a) } } }', 'a'],
    [String.raw`p { a: url(a\).png); b: url("\62 .png"); c: url(not valid); d: myurl(no) }`, 'a).png b.png'],
    ['p { a: image-set("a" } q { content: "no"; b: url(b) }', 'a b'],
  ])('%s', async (css, expected) => {
    expect(await assetsOf(css, served)).toBe(expected);
  });

  test('is read in the charset of its BOM, its header or its @charset', async () => {
    const rule = 'p { background: url(\xd6\xd0) }';
    const labelled = (label) => Buffer.from(`@charset "${label}";${rule}`, 'latin1');
    const found = [
      await assetsOf(labelled('gbk'), served),
      await assetsOf(labelled('koi8-r'), { ...served, type: 'text/css; charset=gbk' }),
      await assetsOf(Buffer.from('\ufeffp { background: url(中) }', 'utf16le'), served),
      await assetsOf('p { background: url(中) }', served),
    ];
    expect(found).toEqual(Array(4).fill('%E4%B8%AD'));
  });

  test('that is mislabelled is known by its name, unless an error page stands in its place', async () => {
    for (const type of [null, 'text/plain', 'text/html'])
      expect(await assetsOf('p{a:url(a)}', { ...served, type })).toBe('a');
    expect(await assetsOf('<p>url(no)<img src=a>', { ...served, type: 'text/html' })).toBe('a');
    expect(await assetsOf('new URL("no")', { type: 'text/javascript' })).toBe('');
  });

  test('that was cut off gives no half of a URL', async () => {
    expect(await assetsOf('p { a: url(a); b: url(half-of', { ...served, truncated: true })).toBe('a');
  });
});

test('an SVG file embeds images, styles and other SVG files, and leads to no page', async () => {
  const svg = `<?xml version="1.0"?><?xml-stylesheet type="text/css" href="a.css"?>
    <svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink"><style/><image l:href="b"/>
    <style><![CDATA[ a > b { fill: url(c?x&y) } ]]></style><use href="d#x"/><a href="no"/>
    <foreignObject><img src="e"/></foreignObject></svg>`;
  for (const type of ['image/svg+xml', 'text/xml']) expect(await assetsOf(svg, { type })).toBe('a.css b c?x&y d e');
  expect((await read(svg, { type: 'image/svg+xml', assets: true })).links).toEqual([]);
});

test('a manifest embeds its icons', async () => {
  const type = 'application/manifest+json';
  expect(await assetsOf('{"start_url":"no","icons":[{"src":"a"},null,{"src":1}]}', { type })).toBe('a');
  for (const faulty of ['null', '{', '{"icons":1}']) expect(await assetsOf(faulty, { type })).toBe('');
});
