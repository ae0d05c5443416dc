import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { decode, isAsciiTransparent } from '../decode.ts';

const PLAIN = /^[^\0&\x80-\xff]*$/;
const CDATA_OR_COMMENT = /<!\[CDATA\[(.*?)(?:\]\]>|$)|<!--.*?(?:-->|$)/s;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** A document as bytes in which ASCII means ASCII, so that only the few slices that matter are ever decoded. */
export class Markup {
  readonly bytes: Buffer;
  /** The document's own, which its links' queries are encoded in. */
  readonly charset: string;
  readonly isXml: boolean;
  /** A browser wrote it, after running the page's scripts. */
  readonly isDom: boolean;
  readonly #charsetOfBytes: string;

  /** `source` is the bytes of a response, or a DOM. */
  constructor(source: Uint8Array | string, charset: string, isXml: boolean) {
    const isDom = typeof source === 'string';
    const keepsBytes = !isDom && isAsciiTransparent(charset);
    this.bytes = keepsBytes ? asBuffer(source) : Buffer.from(isDom ? source : decode(source, charset));
    this.isDom = isDom;
    this.charset = charset;
    this.isXml = isXml && !isDom;
    this.#charsetOfBytes = keepsBytes ? charset : 'UTF-8';
  }

  /** Characters as they stand, without reading references. */
  literal(start: number, end: number): string {
    return this.decode(this.bytes.subarray(start, end));
  }

  /** The text of an element that has no child elements. */
  text(start: number, end: number): string {
    const source = this.literal(start, end);
    if (!this.isXml) return decodeHTML(source);
    const parts: (string | undefined)[] = source.split(CDATA_OR_COMMENT);
    return parts.map((part = '', index) => (index % 2 === 0 ? decodeHTML(part) : part)).join('');
  }

  /** Decodes what `Tokenizer.attribute` gave. */
  value(raw: string): string {
    return PLAIN.test(raw) ? raw : decodeHTMLAttribute(this.decode(Buffer.from(raw, 'latin1')));
  }

  decode(bytes: Uint8Array): string {
    return decode(bytes, this.#charsetOfBytes).replaceAll('\0', '\ufffd');
  }
}
