import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { decodeContent } from './content-coding.ts';

const PAGE = Buffer.from(
  `<title>A page</title>${Array.from({ length: 2000 }, (_, number) => number * 7919).join(' ')}`,
);
const decode = (coding: string, body: Buffer, maxSize = 1e6) =>
  decodeContent(body, [['Content-Encoding', coding]], maxSize);

test.each([
  ['gzip', gzipSync(PAGE)],
  ['X-GZIP', gzipSync(PAGE)],
  ['deflate', deflateSync(PAGE)],
  ['deflate', deflateRawSync(PAGE)],
  ['br', brotliCompressSync(PAGE)],
  ['deflate, identity, br', brotliCompressSync(deflateSync(PAGE))],
  ['deflate', gzipSync(PAGE)],
  ['gzip', PAGE],
  ['utf-8', PAGE],
  ['gzip', Buffer.concat([gzipSync(PAGE), Buffer.from('junk')])],
  ['gzip', Buffer.concat([gzipSync(PAGE.subarray(0, 9)), gzipSync(PAGE.subarray(9))])],
  ['gzip', gzipSync(PAGE).subarray(0, -8)],
])('reads what is sent as %s (%#)', (coding, body) => {
  const { bytes, truncated } = decode(coding, body);
  expect([PAGE.equals(bytes), truncated]).toEqual([true, false]);
});

test('reads gzip that was written a line at a time', () => {
  const { bytes, truncated } = decode('gzip', Buffer.concat(Array(20_000).fill(gzipSync('a line\n'))));
  expect([Buffer.from(bytes).toString(), truncated]).toEqual(['a line\n'.repeat(20_000), false]);
});

test('keeps the start of a broken stream, and of a bomb', () => {
  const { bytes, truncated } = decode('gzip', gzipSync(PAGE).subarray(0, 500));
  expect([Buffer.from(bytes).toString('latin1', 0, 14), truncated]).toEqual(['<title>A page<', true]);
  const bomb = decode('gzip, gzip', gzipSync(gzipSync(Buffer.alloc(50e6, 'a'))), 100_000);
  expect([bomb.bytes.length, bomb.truncated]).toEqual([100_000, true]);
});

test('undoes transfer codings before content codings', () => {
  const headers = [
    ['Transfer-Encoding', 'gzip, chunked'],
    ['Content-Encoding', 'br'],
  ];
  expect(PAGE.equals(decodeContent(gzipSync(brotliCompressSync(PAGE)), headers, 1e6).bytes)).toBe(true);
});

const ZSTD_TEXT = `<title>A page</title>${'<p>Some text, and then some more text.'.repeat(50)}`;
// Made by the zstd command.
const ZSTD = Buffer.from(
  'KLUv/QRY7QEA9AI8dGl0bGU+QSBwYWdlPC88cD5Tb21lIHRleHQsIGFuZCB0aGVuIHNvbWUgbW9yLgMAQyf1xTyxE8OsA0ANdN0=',
  'base64',
);
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const textOf = ({ bytes, truncated }) => [Buffer.from(bytes).toString(), truncated];

test.each([
  ['zstd', ZSTD, ZSTD_TEXT, false],
  ['gzip', ZSTD, ZSTD_TEXT, false],
  ['zstd', Buffer.from(ZSTD_TEXT), ZSTD_TEXT, false],
  ['zstd', Buffer.concat([hex('502a4d18 01000000 00'), ZSTD, ZSTD]), ZSTD_TEXT + ZSTD_TEXT, false],
  ['zstd', Buffer.concat([ZSTD, ZSTD.subarray(0, 30)]), ZSTD_TEXT, true],
  // The second frames ask for windows of a gigabyte.
  ['zstd', Buffer.concat([ZSTD, hex('28b52ffd 00a0 0b0000 61')]), ZSTD_TEXT, true],
  ['zstd', Buffer.concat([ZSTD, hex('28b52ffd a000000040 0b0000 61')]), ZSTD_TEXT, true],
])('reads zstd that is sent as %s (%#)', (coding, body, text, truncated) => {
  expect(textOf(decode(coding, body))).toEqual([text, truncated]);
});

test('keeps the start of a zstd bomb', () => {
  const twelveGigabytes = hex(`28b52ffd 0058 ${'020010 61'.repeat(100_000)} 030010 61`);
  expect(textOf(decode('zstd', twelveGigabytes, 300_000))).toEqual(['a'.repeat(300_000), true]);
});

test('gives up on a zstd block that claims billions of copied bytes', () => {
  const body = Buffer.concat([ZSTD, hex('28b52ffd 0058 4d0000 00 ffffff 54 000034 01')]);
  const [text, truncated] = textOf(decode('zstd', body, 200_000));
  expect([text, truncated]).toEqual([ZSTD_TEXT, true]);
});
