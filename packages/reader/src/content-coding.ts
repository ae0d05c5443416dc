import { hash } from 'node:crypto';
import { CrawlfleetError, headerValues, type Header } from '@crawlfleet/model';
import { gunzip, inflate, isGzip, isZlib, unbrotli, type Unpacked } from './content-coding-formats.ts';
import { isZstd, unzstd } from './zstd.ts';

export interface Content {
  bytes: Uint8Array;
  /** The content goes on past `bytes`: it is over the size limit, or its compressed stream breaks off. */
  truncated: boolean;
}

const MAX_CODINGS = 5;
// Other names (`identity`, `none`, `utf-8`) are ignored, as in browsers. `chunked` is undone on receipt.
const CODING = /^(?:x-)?(gzip|deflate|br|zstd|compress)$/;
const SNIFFED_BYTES = 512;

/** Undoes a response's content codings, last applied first (RFC 9110, section 8.4), keeping at most `maxSize` bytes. */
export function decodeContent(body: Uint8Array, headers: Header[], maxSize: number): Content {
  const codings = codingsOf(headers);
  if (codings.length > MAX_CODINGS) {
    throw new CrawlfleetError(
      'bad_content_coding',
      `The body has ${codings.length} content codings, and the limit is ${MAX_CODINGS}.`,
    );
  }
  let content: Content = { bytes: body, truncated: false };
  for (const coding of codings.reverse()) {
    const inner = undo(coding, content.bytes, maxSize);
    content = { bytes: inner.bytes, truncated: content.truncated || inner.truncated };
  }
  return cut(content, maxSize);
}

// SHA-1 is what web archives index by, and without special instructions it takes a third of the time of SHA-256.
export const digestOf = (bytes: Uint8Array): string => `sha1:${hash('sha1', bytes)}`;

/** For files such as sitemap.xml.gz, which are compressed whatever their headers say. */
export function gunzipIfPacked(bytes: Uint8Array, maxSize: number): Content {
  return cut(isGzip(bytes) ? undo('gzip', bytes, maxSize) : { bytes, truncated: false }, maxSize);
}

/** A transfer coding is applied on top of the content codings (RFC 9112, section 6.1). */
function codingsOf(headers: Header[]): string[] {
  return [...headerValues(headers, 'content-encoding'), ...headerValues(headers, 'transfer-encoding')]
    .flatMap((value) => value.toLowerCase().split(','))
    .flatMap((name) => CODING.exec(name.trim())?.[1] ?? []);
}

function undo(coding: string, packed: Uint8Array, maxSize: number): Content {
  const { bytes, whole } = unpack(coding, packed, maxSize);
  if (whole && bytes.length > 0) return { bytes, truncated: false };
  // Raw deflate and brotli have no signature, so plain text can yield a little noise before it fails.
  const isSigned = isGzip(packed) || isZstd(packed);
  if (!isSigned && bytes.length < maxSize && looksLikeText(packed)) return { bytes: packed, truncated: false };
  if (whole || bytes.length > 0) return { bytes, truncated: !whole };
  throw new CrawlfleetError('bad_content_coding', `The body is declared as ${coding}, and cannot be read as that.`);
}

/** Servers mix up the names, so a signature counts for more than the name does. */
function unpack(coding: string, packed: Uint8Array, maxSize: number): Unpacked {
  if (isGzip(packed)) return gunzip(packed, maxSize);
  if (isZstd(packed)) return unzstd(packed, maxSize);
  if (coding === 'br') return unbrotli(packed, maxSize);
  if (isZlib(packed)) return inflate(packed.subarray(2), maxSize);
  if (coding === 'deflate') return inflate(packed, maxSize);
  // A zstd stream may begin with a skippable frame, which has another signature.
  if (coding === 'zstd') return unzstd(packed, maxSize);
  return { bytes: new Uint8Array(), whole: false };
}

/** One compressed byte in ten is a control character; text has next to none, unless it is UTF-16. */
function looksLikeText(bytes: Uint8Array): boolean {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff)) return true;
  const start = bytes.subarray(0, SNIFFED_BYTES);
  const controls = start.filter((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20 && byte !== 0x1b));
  return controls.length <= start.length / 50;
}

function cut(content: Content, maxSize: number): Content {
  return content.bytes.length > maxSize ? { bytes: content.bytes.subarray(0, maxSize), truncated: true } : content;
}
