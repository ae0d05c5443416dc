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

test('keeps the start of a broken stream, and of a bomb', () => {
  const { bytes, truncated } = decode('gzip', gzipSync(PAGE).subarray(0, 500));
  expect([Buffer.from(bytes).toString('latin1', 0, 14), truncated]).toEqual(['<title>A page<', true]);
  const bomb = decode('gzip, gzip', gzipSync(gzipSync(Buffer.alloc(50e6, 'a'))), 100_000);
  expect([bomb.bytes.length, bomb.truncated]).toEqual([100_000, true]);
});
