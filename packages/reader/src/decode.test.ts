import { TextDecoder } from '@exodus/bytes/encoding.js';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decode, ICONV_CHARSETS } from './decode.ts';

const SINGLE_BYTE = [
  ...[2, 3, 4, 5, 6, 7, 8, '8-I', 10, 13, 14, 15, 16].map((part) => `ISO-8859-${part}`),
  ...[874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
  'IBM866',
  'KOI8-R',
  'KOI8-U',
  'macintosh',
  'x-mac-cyrillic',
  'x-user-defined',
];
const MULTI_BYTE = [
  'UTF-8',
  'UTF-16LE',
  'UTF-16BE',
  'GBK',
  'gb18030',
  'Big5',
  'EUC-JP',
  'ISO-2022-JP',
  'Shift_JIS',
  'EUC-KR',
];

const EVERY_BYTE = Array.from({ length: 256 }, (_, byte) => byte);
/** A byte from each range that the UTF-8 decoder tells apart, and those of the BOM. */
const UTF_8_CLASSES = [0x41, 0x80, 0x90, 0xbb, 0xbf, 0xc0, 0xc2, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5];

function* sequences(alphabet: number[], maxLength: number, start: number[] = []): Generator<Uint8Array> {
  yield Uint8Array.from(start);
  if (start.length < maxLength) for (const byte of alphabet) yield* sequences(alphabet, maxLength, [...start, byte]);
}

function* inputsFor(charset: string) {
  yield* sequences(EVERY_BYTE, SINGLE_BYTE.includes(charset) ? 1 : 2);
  if (charset !== 'UTF-8') return;
  yield* sequences(UTF_8_CLASSES, 4);
  yield Buffer.from('\ufeff\ufeffonly the first BOM is dropped');
  yield Buffer.from(Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code)).join(''));
}

function isExactInIconv(charset: string) {
  if (!iconv.encodingExists(charset)) return false;
  const standard = new TextDecoder(charset);
  for (const bytes of inputsFor(charset)) if (iconv.decode(bytes, charset) !== standard.decode(bytes)) return false;
  return true;
}

test('iconv-lite decodes those charsets, and only those, where it agrees with the Encoding Standard', () => {
  const exact = [...SINGLE_BYTE, ...MULTI_BYTE].filter(isExactInIconv);
  expect(new Set([...exact, 'UTF-32LE', 'UTF-32BE'])).toEqual(ICONV_CHARSETS);
});

test.each([
  ['ISO-8859-2', [0xb9, 0xe8], 'šč'],
  ['windows-1252', [0x80, 0x81], '€\x81'],
  ['KOI8-U', [0xae], 'ў'],
  ['Big5', [0x81, 0x80, 0x41], '\ufffdA'],
  ['UTF-16LE', [0x00, 0xd8, 0x41, 0x00], '\ufffdA'],
  ['UTF-8', [0xef, 0xbb, 0xbf, 0xe4, 0xb8, 0x41], '\ufffdA'],
  ['UTF-32BE', [0, 0, 0xfe, 0xff, 0, 1, 0xf6, 0], '😀'],
])('decodes %s bytes %j as %j', (charset, bytes, text) => {
  expect(decode(Uint8Array.from(bytes), charset)).toBe(text);
});
