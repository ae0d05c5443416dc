import { TextDecoder } from '@exodus/bytes/encoding.js';
import iconv from 'iconv-lite';

type Decoder = (bytes: Uint8Array) => string;

/**
 * Where iconv-lite gives the Encoding Standard's result for every input, and UTF-32, which the standard lacks. For the
 * rest it has no decoder, maps some bytes differently, or differs on unassigned and malformed ones. A test compares
 * the two libraries, and fails when an upgrade means that a charset should move.
 */
export const ICONV_CHARSETS: ReadonlySet<string> = new Set([
  'UTF-8',
  'UTF-32LE',
  'UTF-32BE',
  'IBM866',
  'KOI8-R',
  'windows-1256',
  ...[2, 3, 4, 5, 6, 7, 8, '8-I', 10, 13, 14, 15, 16].map((part) => `ISO-8859-${part}`),
]);

const NOT_ASCII_TRANSPARENT = new Set(['UTF-16LE', 'UTF-16BE', 'UTF-32LE', 'UTF-32BE', 'ISO-2022-JP', 'replacement']);
const decoders = new Map<string, Decoder>();

/** Decodes as a browser does, without a leading BOM. Bytes that are not valid become U+FFFD. */
export function decode(bytes: Uint8Array, charset: string): string {
  let decoder = decoders.get(charset);
  if (!decoder) decoders.set(charset, (decoder = decoderFor(charset)));
  return decoder(bytes);
}

/**
 * Whether the bytes of `< > " ' & = /` and white space always stand for themselves, so that markup can be scanned
 * before it is decoded. Letters may still be the second byte of a character, and in gb18030 so may digits.
 */
export function isAsciiTransparent(charset: string): boolean {
  return !NOT_ASCII_TRANSPARENT.has(charset);
}

function decoderFor(charset: string): Decoder {
  if (charset === 'replacement') return (bytes) => (bytes.length > 0 ? '\uFFFD' : '');
  if (ICONV_CHARSETS.has(charset)) return (bytes) => iconv.decode(bytes, charset);
  // Node's own TextDecoder departs from the Encoding Standard for windows-1252, Big5 and EUC-KR.
  const decoder = new TextDecoder(charset);
  return (bytes) => decoder.decode(bytes);
}
