import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { ORIGIN, read } from '../test-pages.ts';

const TEXTS = {
  GBK: ['城市图书馆开放时间', '这份指南介绍城市里值得参观的地方，以及开放时间和交通方式。'],
  Big5: ['城市圖書館開放時間', '這份指南介紹城市裡值得參觀的地方，以及開放時間和交通方式。'],
  Shift_JIS: ['図書館の営業時間', 'このガイドでは、町の見どころと営業時間、行き方をご案内しています。'],
  'EUC-JP': ['図書館の営業時間', 'このガイドでは、町の見どころと営業時間、行き方をご案内しています。'],
  'EUC-KR': ['도서관 운영 시간', '이 안내서는 도시에서 가 볼 만한 곳과 운영 시간을 소개합니다.'],
  'windows-1251': ['Часы работы библиотеки', 'Этот путеводитель рассказывает, что стоит посмотреть в городе.'],
  'KOI8-R': ['Часы работы библиотеки', 'Этот путеводитель рассказывает, что стоит посмотреть в городе.'],
  'windows-1250': [
    'Otevírací doba městské knihovny',
    'Tento průvodce vám řekne, co stojí za návštěvu a kdy přijít. Šťastnou cestu!',
  ],
  'windows-1256': ['ساعات عمل المكتبة', 'يعرض هذا الدليل الأماكن التي تستحق الزيارة في المدينة ومواعيد فتحها.'],
  'windows-1252': ['Bibliothèque – “horaires” à 5 €', 'Ce guide présente ce qui mérite un détour, été comme hiver.'],
  'UTF-8': ['图书馆 – Bücherei', 'Часы работы'],
};

test.each(Object.entries(TEXTS))('reads %s with a right label, a wrong one or none', async (charset, [title, text]) => {
  const wrong = charset === 'UTF-8' ? 'gbk' : 'utf-8';
  for (const [header, meta, charsetSource] of [
    [charset, '', 'header'],
    ['', charset, 'meta'],
    [wrong, charset, 'meta'],
    ['', '', 'detected'],
    [wrong, wrong, 'detected'],
  ]) {
    const body = iconv.encode(`${meta && `<meta charset="${meta}">`}<title>${title}</title><p>${text}`, charset);
    expect(await read(body, { type: `text/html${header && `; charset=${header}`}` })).toMatchObject({
      title,
      charset,
      charsetSource,
    });
  }
});

const gbk = (markup: string) => iconv.encode(markup, 'gb18030');
const TITLE = '<title>图书馆</title>';

test.each([
  [
    'a Latin-1 header yields to the bytes',
    gbk(`${TITLE}${TEXTS.GBK[1]}`),
    { type: 'text/html; charset=iso-8859-1' },
    'GBK',
    'detected',
  ],
  [
    'a meta in a comment or a script is none',
    gbk(
      `<!--<meta charset=big5>--><script>"<meta charset=big5>"</script>${' '.repeat(5000)}<meta charset=gb2312>${TITLE}`,
    ),
    {},
    'GBK',
    'meta',
  ],
  ['a meta that says UTF-16 means UTF-8', Buffer.from(`<meta charset=utf-16>${TITLE}`), {}, 'UTF-8', 'meta'],
  [
    'an XML declaration',
    gbk(`<?xml version="1.0" encoding="GBK"?><html>${TITLE}</html>`),
    { type: 'application/xhtml+xml' },
    'GBK',
    'xml',
  ],
  [
    'a BOM beats the header',
    iconv.encode(TITLE, 'utf-16be', { addBOM: true }),
    { type: 'text/html; charset=gbk' },
    'UTF-16BE',
    'bom',
  ],
  ["UTF-32's BOM is not UTF-16's", iconv.encode(TITLE, 'utf-32le', { addBOM: true }), {}, 'UTF-32LE', 'bom'],
  [
    'a stray byte leaves UTF-8 as it is',
    Buffer.concat([Buffer.from(TITLE + TEXTS.GBK[1]), Buffer.of(0xa9, 0x20)]),
    {},
    'UTF-8',
    'detected',
  ],
  [
    'an override for the host beats all',
    gbk(TITLE),
    { type: 'text/html; charset=big5', encoding: ['big5', 'example.org=gbk'] },
    'GBK',
    'override',
  ],
])('%s', async (_, body, served, charset, charsetSource) => {
  expect(await read(body, { type: 'text/html', ...served })).toMatchObject({ title: '图书馆', charset, charsetSource });
});

test('knows ISO-2022-JP by its escapes, and calls plain ASCII windows-1252', async () => {
  expect(await read('<title>\x1b$BF|K\\\x1b(B</title>', { type: 'text/html' })).toMatchObject({
    title: '日本',
    charset: 'ISO-2022-JP',
  });
  expect(await read('<title>a</title>', { type: 'text/html' })).toMatchObject({
    charset: 'windows-1252',
    charsetSource: 'default',
  });
});

test("encodes a link's query in the page's charset, and its path in UTF-8", async () => {
  const { links } = await read(gbk('<a href="/中?q=中">'), { type: 'text/html; charset=gbk' });
  expect(links).toEqual([`${ORIGIN}/%E4%B8%AD?q=%D6%D0`]);
});
