import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { Body } from './body.ts';
import { MAX_LINKS } from './links.ts';
import { captureOf, ORIGIN, pathsOf, read } from './test-pages.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const XHTML = 'application/xhtml+xml';

describe('links', () => {
  test.each([
    ['a base after the link', '<a href=x></a><base target=_top><base href="/f/"><base href="/g/">', ['/f/x']],
    [
      'a base in a comment or template',
      '<!--<base href=/a/>--><template><base href=/b/></template><a href=x>',
      ['/dir/x'],
    ],
    ['an unusable base', '<base href="javascript:x"><a href=x>', ['/dir/x']],
    ['entities', '<a href="&#x2F;p?a=1&amp;b=2&copy=3">', ['/p?a=1&b=2&copy=3']],
    ['white space', '<a href="\n /p\tq ">', ['/pq']],
    ['old markup', '<A HREF=/1><a class=x href=\'/2\' href=/no><a\nhref = "/3">', ['/1', '/2', '/3']],
    ['other schemes', '<a href="mailto:a@b"><a href="http://[x"><a href="javascript:f()"><a href=/ok>', ['/ok']],
    ['one URL spelt twice', '<a href=/p#a><a href=/x/../p><a href=#top>', ['/p', '/dir/page']],
    [
      'raw text',
      '<textarea><a href=/1></textarea><style><a href=/2></style><xmp><a href=/3></xmp><a href=/ok>',
      ['/ok'],
    ],
    ['a script within a script', '<script><!--<script></script><a href=/no>--></script><a href=/ok>', ['/ok']],
    ['noscript', '<noscript><a href=/ok></a></noscript>', ['/ok']],
    [
      'frames and areas',
      '<frameset><frame src=/1></frameset><iframe src=/2></iframe><area href=/3>',
      ['/1', '/2', '/3'],
    ],
    ['SVG', '<svg><style/><a xlink:href=/1 /><a href=/2 /></svg>', ['/1', '/2']],
    ['assets', '<link rel=stylesheet href=/s><script src=/j></script><img src=/i><form action=/f>', []],
    ['a refresh', `<base href=/b/><meta http-equiv=Refresh content="0; URL = 'n'x">`, ['/b/n']],
    ['a refresh without a label', '<meta http-equiv=refresh content="1.5,/n">', ['/n']],
    ['a reload', '<meta http-equiv=refresh content=30>', []],
    ['a tag that is cut off', '<a href=/ok><a href="/cut', ['/ok']],
  ])('%s', async (_, html, links) => {
    expect(pathsOf((await read(html)).links)).toEqual(links);
  });

  test('the Refresh header ignores the base', async () => {
    const { links } = await read('<base href=/b/>', { headers: [['Refresh', '0;url=n']] });
    expect(pathsOf(links)).toEqual(['/dir/n']);
  });

  test('a query takes the charset of its page, whatever was read before', async () => {
    const html = latin1('<a href="/\xd6\xd0?q=\xd6\xd0">');
    expect(pathsOf((await read(html, { encoding: ['gbk'] })).links)).toEqual(['/%E4%B8%AD?q=%D6%D0']);
    expect(pathsOf((await read(html, { encoding: ['latin1'] })).links)).toEqual(['/%C3%96%C3%90?q=%D6%D0']);
  });

  test('named parameters are stripped', async () => {
    expect(pathsOf((await read('<a href="/p?sid=1&a=2">', { stripParam: ['sid'] })).links)).toEqual(['/p?a=2']);
  });

  test('those past a limit are counted', async () => {
    const many = Array.from({ length: MAX_LINKS }, (_, n) => `<a href=/${n}>`).join('');
    const page = await read(`<a href=/${'x'.repeat(9000)}><a href=//${'h'.repeat(64)}.org/>${many}`);
    expect([page.links.length, page.refusedLinks]).toEqual([MAX_LINKS - 2, 4]);
  });
});

describe('titles', () => {
  test.each([
    ['<p>none', null],
    ['<title></title><title>second</title>', ''],
    ['<title>\n Q&amp;A\t<b>1 < 2</b> &#150;&nbsp;</title>', 'Q&A <b>1 < 2</b> –\xa0'],
    ['<svg><title>icon</title></svg>', null],
    ['<div><svg><path></div><title>page</title>', 'page'],
    ['<template><title>no</title></template><title>page</title>', 'page'],
    ['<title>a\0b', 'a\ufffdb'],
    [`<title>x${'😀'.repeat(600)}`, `x${'😀'.repeat(499)}`],
  ])('case %#', async (html, title) => {
    expect((await read(html)).title).toBe(title);
  });

  test('in UTF-16', async () => {
    const page = await read(Buffer.from('\ufeff<title>中文</title><a href="/?中">', 'utf16le'), { type: null });
    expect(page).toMatchObject({ title: '中文', charset: 'UTF-16LE', links: [`${ORIGIN}/?%E4%B8%AD`] });
  });

  test.each([XHTML, 'text/xml', null])('in XHTML served as %s', async (type) => {
    const head = '<?xml version="1.0"?><html xml:lang="de"><script src="j"/><title><![CDATA[a<b]]> &amp; c</title>';
    const page = await read(`${head}<![CDATA[><a href="/no">]]><a href="/ok"/></html>`, { type });
    expect(page).toMatchObject({ title: 'a<b & c', lang: 'de', links: [`${ORIGIN}/ok`] });
  });
});

test.each([
  ['<meta name=ROBOTS content="index, NOFOLLOW">', '', false, true],
  ['<meta name=crawlfleet content=none>', '', true, true],
  ['<meta name=otherbot content=none>', '', false, false],
  ['<meta name=robots content="max-image-preview: none">', '', false, false],
  ['<meta name=robots content=noindex>', 'nofollow', true, true],
  ['', 'otherbot: noindex, nofollow', false, false],
  ['', 'otherbot: nofollow, crawlfleet: noindex', true, false],
  ['', 'unavailable_after: 25 Jun 2030 15:00:00 PST, nofollow', false, true],
])('robots rules in %j and the header %j', async (meta, header, noindex, nofollow) => {
  const page = await read(`<a href=/x></a>${meta}`, { headers: [['X-Robots-Tag', header]] });
  expect(page).toMatchObject({ noindex, nofollow, links: nofollow ? [] : [`${ORIGIN}/x`] });
});

test('the markup names the canonical URL and language before the headers do', async () => {
  const headers = [
    ['Link', '</s>; rel=preload, </h>; rel="canonical"'],
    ['Content-Language', 'fr'],
  ];
  const own = await read('<html lang=zh-CN><link rel=Canonical href=/m>', { headers });
  expect(own).toMatchObject({ canonical: `${ORIGIN}/m`, lang: 'zh-CN' });
  expect(await read('<p>', { headers })).toMatchObject({ canonical: `${ORIGIN}/h`, lang: 'fr' });
});

test('the digest is of the unpacked body', async () => {
  const page = await read(gzipSync('<p>a'), { headers: [['Content-Encoding', 'gzip']] });
  expect(page.digest).toBe(`sha1:${createHash('sha1').update('<p>a').digest('hex')}`);
});

test.each([
  ['<meta NAME=Description content=" a &amp;\n b "><meta name=description content=second>', 'a & b'],
  ['<meta property=og:description content=og><meta name=description content=own>', 'own'],
  ['<meta name=description content=" "><meta property=og:description content=og>', 'og'],
  ['<template><meta name=description content=inert></template><meta name=description>', null],
])('the description of %j', async (html, description) => {
  expect((await read(html)).description).toBe(description);
});

test('the text hash follows the title and text, not the markup', async () => {
  const hashOf = async (html) => (await read(html)).textHash;
  const first = await hashOf('<title>t</title><p>a &amp; b</p><script>1</script>');
  expect(await hashOf('<title>t</title>\n<div class=x>a &#38;\n b<!-- now --></div><script>2</script>')).toBe(first);
  expect(await hashOf('<title>t</title><p>a &amp; c</p>')).not.toBe(first);
  expect(await hashOf('<title>u</title><p>a &amp; b</p>')).not.toBe(first);
});

test.each(['application/pdf', 'text/html', XHTML, null])('a PDF served as %s is no page', async (type) => {
  const body = '%PDF-1.4 <title>no</title><a href=/no>';
  expect(await read(body, { type })).toMatchObject({ title: null, charset: null, links: [] });
  expect(new Body(captureOf(body, { type }), DEFAULT_SETTINGS).isPage).toBe(false);
});

test.each(['PK\x03\x04', '\r\n%PDF-1.7', '\x89PNG\r\n', '\xff\xd8\xff\xe1', '\xd0\xcf\x11\xe0', '\0\0\0\x18ftyp'])(
  'a file that starts with %j is no page, whatever its type says',
  async (start) => {
    const page = await read(latin1(`${start}<title>no</title><a href=/no>`));
    expect(page).toMatchObject({ title: null, charset: null, links: [] });
  },
);

test.each(['\0\x01', 'PK Ltd', 'ID3 tags', '<p>%PDF-1.4'])('a page may start with %j', async (start) => {
  expect((await read(`${start}<title>yes</title>`)).title).toBe('yes');
});

test('a body gives its text in the charset that was decided', () => {
  const capture = captureOf(gzipSync(latin1('<p>\xd6\xd0\xce\xc4')), {
    type: 'text/html; charset=gbk',
    headers: [['Content-Encoding', 'gzip']],
  });
  const { text, encoding, format } = new Body(capture, DEFAULT_SETTINGS);
  expect([text, encoding, format]).toEqual(['<p>中文', { charset: 'GBK', source: 'header' }, 'html']);
});

describe('bad input', () => {
  test('a body is cut at --max-size once inflated', async () => {
    const body = gzipSync(`<title>t</title>${' '.repeat(5000)}<a href=/late>`);
    const page = await read(body, { headers: [['Content-Encoding', 'gzip']], maxSize: 1000 });
    expect(page).toMatchObject({ title: 't', truncated: true, links: [] });
  });

  test('a body that cannot be unpacked is marked as truncated', async () => {
    const page = await read(Uint8Array.of(1, 2, 3, 4), { headers: [['Content-Encoding', 'gzip']] });
    expect(page).toMatchObject({ title: null, truncated: true });
  });

  test('no bytes make it throw', async () => {
    const start = fc.constantFrom('', '\x1f\x8b', '\xff\xfe', '<title>', '<a href="?', '<urlset><url><loc>', '<feed>');
    const type = fc.constantFrom('text/html', XHTML, 'text/html; charset=shift_jis', 'text/xml', null);
    const coding = fc.constantFrom('', 'gzip', 'br', 'deflate', 'gzip,'.repeat(9));
    const property = fc.asyncProperty(
      start,
      fc.uint8Array({ maxLength: 60, size: 'max' }),
      type,
      coding,
      async (start, rest, type, coding) => {
        const options = { type, headers: [['Content-Encoding', coding]], sitemaps: true, kind: 'sitemap' };
        expect((await read(Buffer.concat([latin1(start), rest]), options)).digest).toMatch(/^sha1:/);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  // At this size, quadratic work would take hours.
  test.each([
    '<div>',
    '<svg>',
    '<svg></x>',
    '<a ',
    '<!--',
    '<script><!--',
    '<![CDATA[',
    '</',
    '&',
    '<title><',
    '<template>',
  ])('reads %s repeated', async (piece) => {
    const html = `<a href=/first></a>${piece.repeat(300_000)}`;
    for (const type of ['text/html', XHTML]) expect(pathsOf((await read(html, { type })).links)).toEqual(['/first']);
  });
});
