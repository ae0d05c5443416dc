import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LANGUAGES, matchRanges, parseQuery, readablePageUrl, titleKey, tokensOf } from './index.ts';

const marked = (text: string, query: string, lang: string | null = null) =>
  matchRanges(text, query, lang).map((range) => text.slice(...range));

test.each<[string, string, string[], string?]>([
  ['Routine Vacuuming', 'vacuum', ['Vacuuming']],
  ['CREATE INDEX', 'creating indexes', ['CREATE', 'INDEX']],
  ['Alte Häuser', 'haus', ['Häuser'], 'de-AT'],
  ['Alte Häuser', 'haus alt', ['Alte', 'Häuser'], 'de'],
  ['Información', 'informacion', ['Información'], 'es'],
  ['Información', 'informaciones', ['Información'], 'es'],
  ['Новые книги', 'книга', ['книги']],
  ['Книги про indexes', 'indexing', ['indexes'], 'ru'],
  ['Café Cafe\u0301', 'cafe', ['Café', 'Cafe\u0301']],
  ['Αθήνα οδός', 'ΑΘΗΝΑ ΟΔΟΣ', ['Αθήνα', 'οδός']],
  ['Łódź Straße İzmir Việt', 'lodz strasse izmir viet', ['Łódź', 'Straße', 'İzmir', 'Việt']],
  ['всё мой', 'все "мои"', ['всё']],
  ['東京ラーメン ｶﾞｲﾄﾞ', 'らーめん がいど', ['ラーメン', 'ｶﾞｲﾄﾞ']],
  ['かき', 'かぎ', []],
  ['pg_dump and dump', 'pg_dump', ['pg_dump']],
  ['pg_dump', 'dump', ['dump']],
  ['pg_stat_activity', 'pg_stat_act', ['pg_stat_activity']],
  ['pg_stat_activity', 'stat_act', ['stat', 'activity']],
  ['C, C++17 and C#', 'c++', ['C++']],
  ['C, C++17 and C#', 'C#', ['C#']],
  ['C, C++17 and C#', 'c', ['C']],
  ['Autovacuum 1234', 'autovac 123', ['Autovacuum']],
  ['key, foreign key, foreign keys', '"foreign key"', ['foreign key']],
  ['用pg_dump备份数据', '“用 pg_dump 备份”', ['用pg_dump备份']],
  ['北京大学新闻网', '北京新闻', ['北京', '新闻']],
  ['爬山的虫', '爬虫', []],
  ['wall street', 'wall -street', ['wall']],
])('in %s, %s marks %j', (text, query, expected, lang) => {
  expect(marked(text, query, lang)).toEqual(expected);
});

test('operators count only where they are meant', () => {
  const read = (text: string) => {
    const { terms, excluded, ...sites } = parseQuery(text, ['en']);
    return { terms: terms.map((term) => term.text), excluded: excluded.map((term) => term.text), ...sites };
  };
  expect(
    read(
      'e-mail --force - "a b" -c -"d e" -f-g website:h "i SITE:Bücher.example/x -site:.edu -site:[::1]:81 -site:::1',
    ),
  ).toEqual({
    terms: ['e', 'mail', 'force', 'a b', 'website', 'h', 'i', '/x'],
    excluded: ['c', 'd e', 'f-g'],
    sites: [{ host: 'xn--bcher-kva.example' }],
    excludedSites: [{ host: 'edu' }, { host: '[::1]', port: '81' }, { host: '[::1]' }],
    plainWords: ['e', 'mail', 'force', 'website', 'h', 'i'],
    ignored: ['-'],
  });
});

test('a title has the key of the query that names it', () => {
  expect(['25.1. Routine Vacuuming', 'ROUTINE vacuuming!', 'Vacuuming'].map(titleKey)).toEqual([
    'routine vacuuming',
    'routine vacuuming',
    'vacuuming',
  ]);
});

test.each([
  ['/%D6%D0%CE%C4', 'GBK', '/中文'],
  ['/%E4%B8%AD?q=%D0%A1%CB%B5', 'GBK', '/中?q=小说'],
  ['/caf%C3%A9', 'GBK', '/café'],
  ['/%83e%83X%83g.html', 'Shift_JIS', '/テスト.html'],
  ['/caf%E9%20noir', 'windows-1252', '/café%20noir'],
  ['/%A1%A1', 'GBK', '/%A1%A1'],
  ['/%D6%D0%CE%C4', 'UTF-8', '/%D6%D0%CE%C4'],
  ['/%D6%D0%CE%C4', 'UTF-8', '/中文', '首页'],
])('%s of a page in %s reads %s', (path, charset, readable, title = 'Home') => {
  const page = { url: `http://a.test${path}`, title, charset, charsetSource: 'header' as const, lang: null };
  expect(readablePageUrl(page)).toBe(`http://a.test${readable}`);
});

test('any text gives tokens that are safe as lexemes', () => {
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'grapheme' }), fc.string());
  fc.assert(
    fc.property(texts, fc.constantFrom(...LANGUAGES), (text, language) => {
      for (const { form, stem } of tokensOf(text, language)) {
        expect(form).toMatch(/^[^\s'\\~#_%@/=^][^\s'\\~]*$/);
        expect(stem ?? 'x~en').toMatch(/^[^\s'\\~]+~[a-z]{2}$/);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
