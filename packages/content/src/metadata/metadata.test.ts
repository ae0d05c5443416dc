import { afterEach, describe, expect, test, vi } from 'vitest';
import { parseTree } from '../tree/parse.ts';
import { parseDate } from './dates.ts';
import { readMetadata } from './metadata.ts';

function read(html) {
  const { metadata, faults } = readMetadata(parseTree(html), 'https://site.example/news/whale');
  return { ...metadata, faults };
}
const script = (value) =>
  `<script type="application/ld+json">${typeof value === 'string' ? value : JSON.stringify(value)}</script>`;
const HEADLINE = '<title>Whale seen</title><h1>Whale seen</h1>';

afterEach(() => vi.unstubAllEnvs());

test.each([
  script({ '@type': 'NewsArticle', author: { name: 'Ann Lee' }, datePublished: '2024-03-09' }),
  script({
    '@graph': [
      { '@type': ['BlogPosting'], author: [{ '@id': '#a' }], datePublished: 'March 9, 2024' },
      { '@id': '#a', name: 'Ann&nbsp;Lee' },
    ],
  }),
  '<p itemscope itemtype=https://schema.org/Article><b itemprop=author itemscope><i itemprop=name>Ann Lee</i></b><time itemprop=datePublished datetime=2024-03-09>then</time>',
  '<meta name=author content="By Ann Lee"><meta property=article:published_time content=2024-03-09>',
  `${HEADLINE}<p>9 March 2024 · 3 min read · By Ann Lee</p>`,
  `${HEADLINE}<p>9 March 2024<p>${'Words. '.repeat(200)}<p><a rel=author href=/ann>Ann Lee</a>`,
  `${HEADLINE}<p>By Ann Lee | Sat, 9 March 2024</p>`,
  `${HEADLINE}<p>Updated <time>May 1, 2025</time><p><a href=/author/ann>Ann Lee</a> <time datetime=2024-03-09>then</time>`,
])('finds the author and date of %s', (html) => {
  expect(read(html)).toMatchObject({ author: 'Ann Lee', published: '2024-03-09' });
});

test.each([
  script({ '@type': 'Product', review: { '@type': 'Review', author: 'Bo Ek', datePublished: '2024-03-09' } }),
  script(['a', 'b', 'c'].map((headline) => ({ '@type': 'Article', headline, author: 'Bo Ek' }))),
  '<meta property=article:author content=https://social.example/bo><meta name=date content=1970-01-01T00:00:00Z>',
  `${HEADLINE}<div class=comments><b class=author>Bo Ek</b><time>9 March 2024</time></div>`,
  `${HEADLINE}<a href=/user/login>Log In</a><p>Last updated on 9 March 2024<p>Photo by Bo Ek`,
  `${HEADLINE}<p>${'Words. '.repeat(200)}<p class=author>Bo Ek<p class=author>Cy Day<p class=date>9 March 2024`,
])("takes no one else's from %s", (html) => expect(read(html)).toMatchObject({ author: null, published: null }));

test.each([
  ['2024-03-09T23:30:00.123-0800', '2024-03-09T23:30:00-08:00'],
  ['2024-03-09 00:10', '2024-03-09T00:10:00'],
  ['Sat, 09 Mar 2024 23:30:00 GMT', '2024-03-09T23:30:00Z'],
  ['March 9th, 2024 11:30 PM', '2024-03-09'],
  ['9. März 2024', '2024-03-09'],
  ['2024年3月9日', '2024-03-09'],
  ['20240309', '2024-03-09'],
  ['09.03.2024', '2024-03-09'],
  ['3/19/2024', '2024-03-19'],
  ['03/09/2024', undefined],
  ['2023-02-29', undefined],
  ['Issue 7', undefined],
])('%s is %s in any time zone', (text, date) => {
  for (const zone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago']) {
    vi.stubEnv('TZ', zone);
    expect(parseDate(text)).toBe(date);
  }
});

test('gives Open Graph by property, and microdata as the standard does', () => {
  const { openGraph, microdata } = read(`<meta property=og:image content=a><meta property=og:image content=b>
    <p id=far itemprop=sku>R-8</p><div itemscope itemtype=Product itemid=/rope itemref=far><a itemprop="url sameAs" href=rope>x</a>
    <p itemprop=offers itemscope><data itemprop=price value=12>twelve</data></div>`);
  const url = ['https://site.example/news/rope'];
  expect(openGraph).toEqual({ 'og:image': ['a', 'b'] });
  expect(microdata).toEqual([
    {
      type: ['Product'],
      id: 'https://site.example/rope',
      properties: { sku: ['R-8'], url, sameAs: url, offers: [{ type: [], properties: { price: ['12'] } }] },
    },
  ]);
});

test('mends JSON-LD where there is no doubt, and tells of the rest', () => {
  expect(read(script('//<![CDATA[\n{"a": "x\n,]", "b": [1,],}\n//]]>') + script('{"a": "b" "c"}'))).toMatchObject({
    jsonLd: [{ a: 'x\n,]', b: [1] }],
    faults: [expect.stringContaining('is not JSON')],
  });
});

describe('a hostile page', () => {
  test('cannot nest JSON-LD past what can be printed', () => {
    const deep = script('['.repeat(100_000) + ']'.repeat(100_000));
    expect(read(deep)).toMatchObject({ jsonLd: [], faults: [expect.stringContaining('64 deep')] });
  });

  test('cannot make a loop of items', () => {
    const html =
      '<p itemscope itemref=a><p id=a itemprop=a itemscope itemref=b><p id=b itemprop=b itemscope itemref=a>';
    expect(read(html).faults).toEqual([expect.stringContaining('within itself')]);
  });

  test('cannot multiply its items', () => {
    const level = (_, n) => `<p id=n${n} itemprop="a b c d" itemscope itemref=n${n + 1}>`;
    const html = `<p itemscope itemref=n0>${Array.from({ length: 18 }, level).join('')}`;
    expect(read(html)).toMatchObject({ microdata: [], faults: [expect.stringContaining('too large')] });
  });

  test('keeps __proto__ as a name like any other', () => {
    const { jsonLd, microdata } = read(`${script('{"__proto__":{"a":1}}')}<p itemscope><b itemprop=__proto__>b`);
    expect(JSON.stringify([jsonLd, microdata[0].properties])).toBe('[[{"__proto__":{"a":1}}],{"__proto__":["b"]}]');
  });
});
