import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { WARCParser } from 'warcio';
import { describe, expect, it } from 'vitest';
import { captureOf } from '../../../test/support/captures.ts';
import { packSegment, unpackCapture } from './segment.ts';

const GZIP = [['Content-Encoding', 'gzip']];
const slice = (bytes, { offset, length }) => bytes.subarray(offset, offset + length);
const comparable = (capture) => ({ ...capture, body: Buffer.from(capture.body).toString('base64') });
const roundTrip = (capture) => unpackCapture(packSegment([capture]).bytes);

describe('a segment', () => {
  it('gives back each capture from its span', () => {
    const text = fc.string({ unit: 'binary-ascii' }).map((value) => value.replace(/[\r\n]/g, '\xe9'));
    const name = fc.constantFrom('X-A', 'transfer-encoding', 'X-Crawlfleet-Original-Transfer-Encoding', 'Set-Cookie');
    const headers = fc.array(fc.oneof(fc.tuple(name, text), fc.constant(GZIP[0])));
    const body = fc
      .tuple(fc.uint8Array({ minLength: 1 }), fc.oneof(fc.nat(3), fc.nat(200_000)))
      .map(([pattern, length]) => Buffer.alloc(length, pattern));
    const capture = fc.record({
      address: fc.option(fc.ipV6()),
      requestHeaders: headers,
      status: fc.nat(999),
      statusText: text,
      headers,
      body,
      truncated: fc.boolean(),
      dom: fc.option(fc.string({ unit: 'binary' }), { nil: undefined, freq: 2 }),
      requested: fc.option(fc.array(fc.constantFrom('http://a.test/', 'https://b.test/c?d=e:%20f'), { minLength: 1 }), {
        nil: undefined,
        freq: 2,
      }),
    });
    fc.assert(
      fc.property(fc.array(capture.map(captureOf), { maxLength: 4 }), (captures) => {
        const { bytes, spans } = packSegment(captures);
        expect(spans.map((span) => comparable(unpackCapture(slice(bytes, span))))).toEqual(captures.map(comparable));
      }),
      { seed: 1 },
    );
  });

  it('is valid gzip when a record ends at or next to the edge of a block', () => {
    const sized = (length) => captureOf({ headers: GZIP, body: Buffer.alloc(length, 7) });
    const plain = gunzipSync(packSegment([sized(60_000)]).bytes);
    const overhead = plain.length - plain.lastIndexOf('WARC/1.1') - 60_000;
    for (let length = 0xffff - overhead - 6; length < 0xffff - overhead + 6; length++) {
      expect(gunzipSync(packSegment([sized(length)]).bytes).length).toBe(plain.length - 60_000 + length);
      expect(roundTrip(sized(length)).body.length).toBe(length);
    }
  });

  it('is a .warc.gz that warcio reads', async () => {
    const html = '<p>word</p>'.repeat(20_000);
    const { bytes } = packSegment([
      captureOf({ headers: [...GZIP, ['Transfer-Encoding', 'chunked']], body: gzipSync(html) }),
      captureOf({ body: Buffer.from(html), dom: '<p>中文</p>', requested: ['http://a.test/'] }),
    ]);
    const records = [];
    for await (const record of new WARCParser([bytes])) records.push([record.warcType, await record.contentText()]);
    const pair = [
      ['request', ''],
      ['response', html],
    ];
    expect(records).toEqual([
      ...pair,
      ...pair,
      ['conversion', '<p>中文</p>'],
      ['metadata', 'outlink: http://a.test/\r\n'],
    ]);
    expect(bytes.length).toBeLessThan(html.length / 10);
  });

  it('writes HTTP/2 as HTTP/1.1, and notes the protocol', async () => {
    const capture = captureOf({ httpVersion: '2', body: Buffer.from('body') });
    const records = [];
    for await (const record of new WARCParser([packSegment([capture]).bytes])) {
      records.push([record.warcHeader('WARC-Protocol'), record.httpHeaders.statusline, await record.contentText()]);
    }
    expect(records).toEqual([
      ['h2', expect.stringMatching(/^GET .* HTTP\/1\.1$/), ''],
      ['h2', 'HTTP/1.1 200 OK', 'body'],
    ]);
    expect(comparable(roundTrip(capture))).toEqual(comparable(capture));
  });

  it('reads a compressed body without copying it', () => {
    const { bytes } = packSegment([captureOf({ headers: GZIP, body: Buffer.alloc(20_000) })]);
    expect(unpackCapture(bytes).body.buffer).toBe(bytes.buffer);
  });

  it('keeps a line break in a header from starting another', () => {
    const capture = captureOf({ headers: [['X-A', 'a\r\n\r\nWARC/1.1']], body: Buffer.from('body') });
    expect(comparable(roundTrip(capture))).toEqual(comparable({ ...capture, headers: [['X-A', 'a    WARC/1.1']] }));
  });

  it.each([[GZIP], [[]]])('reports damaged bytes (headers %j)', (headers) => {
    const { bytes } = packSegment([captureOf({ headers, body: Buffer.alloc(5000, 'abc') })]);
    const flipped = Buffer.from(bytes);
    flipped[bytes.length - 30] ^= 1;
    for (const damaged of [flipped, bytes.subarray(0, -9), Buffer.alloc(bytes.length), Buffer.alloc(0)]) {
      expect(() => unpackCapture(damaged)).toThrow(expect.objectContaining({ code: 'segment_damaged' }));
    }
  });
});
