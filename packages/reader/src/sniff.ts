import { isHtml, isXhtml, mediaTypeOf, type Header } from '@crawlfleet/model';
import { asBuffer } from './markup/markup.ts';
import { LESS_THAN, Tokenizer } from './markup/tokenizer.ts';

/** MIME Sniffing 5.2: the resource header. */
const HEADER_BYTES = 1445;
/** How far into a body its root element is looked for. */
export const ROOT_SEARCH_BYTES = 16_384;

const UTF_16_OR_32_BOM = /^(?:\xff\xfe|(?:\0\0)?\xfe\xff)/;
const BINARY_BYTE = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/;
/** Formats that may begin with nothing but printable bytes. */
const PRINTABLE_SIGNATURE = /^(?:%PDF-|%!PS-Adobe-|GIF8[79]a|\{\\rtf)/;
/** Documents, archives, images, sound, video, fonts and programs. A script may have printed blank lines before one. */
const FILE_SIGNATURE = new RegExp(
  String.raw`^(?:\xef\xbb\xbf)?[\t\n\r ]*(?:%PDF-\d|%!PS-Adobe-|\{\\rtf\d|\xd0\xcf\x11\xe0|` +
    String.raw`PK(?:\x03\x04|\x05\x06|\x07\x08)|\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|` +
    String.raw`GIF8[79]a|\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|RIFF[^]{4}(?:WEBP|WAVE|AVI )|` +
    String.raw`ID3[\x02-\x04]|OggS\0|fLaC\0|\0\0\0[^]ftyp|\x1a\x45\xdf\xa3|wOF[F2](?:\0|OTTO)|\x7fELF|MZ[^]\0)`,
);
const SIGNATURE_BYTES = 64;
const OPENS_WITH_TAG = /^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|title|script|meta|!--)/i;
const XML_DECLARATION = /^(?:\xef\xbb\xbf)?\s*<\?xml/;

const OPENS_WITH_MARKUP = /^(?:\xef\xbb\xbf)?\s*</;
const MANIFEST_PATH = /(?:\.webmanifest|manifest\.json)$/i;

const headOf = (bytes: Uint8Array, length: number): string => asBuffer(bytes).toString('latin1', 0, length);

/** MIME Sniffing 7.1, except that any text may be HTML: the standard wants one of a few tags at the very start. */
export function isBinary(bytes: Uint8Array): boolean {
  const head = headOf(bytes, HEADER_BYTES);
  if (UTF_16_OR_32_BOM.test(head) || OPENS_WITH_TAG.test(head)) return false;
  return PRINTABLE_SIGNATURE.test(head) || BINARY_BYTE.test(head);
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The first elements' names without their prefixes, before the charset is known. */
export function* firstElements(bytes: Uint8Array): Generator<{ name: string; tag: Tokenizer }, undefined> {
  // Without its zero bytes, ASCII in UTF-16 or UTF-32 is plain ASCII.
  const tag = new Tokenizer(Buffer.from(headOf(bytes, bytes.length).replaceAll('\0', ''), 'latin1'));
  for (let at = tag.find(LESS_THAN, 0); at < tag.bytes.length; at = tag.find(LESS_THAN, tag.position)) {
    if (tag.read(at, true) === 'start') yield { name: localName(tag.tagName()), tag };
  }
}

const rootElement = (bytes: Uint8Array): string | undefined =>
  firstElements(bytes.subarray(0, ROOT_SEARCH_BYTES)).next().value?.name;

/** How a body is to be read as a page; null if it is none. */
export function pageSyntax(headers: Header[], bytes: Uint8Array): 'html' | 'xhtml' | null {
  // Download scripts often leave their server's default type in place.
  if (FILE_SIGNATURE.test(headOf(bytes, SIGNATURE_BYTES))) return null;
  const { essence } = mediaTypeOf(headers);
  if (isXhtml(essence)) return 'xhtml';
  if (essence === 'application/xml' || essence === 'text/xml') return rootElement(bytes) === 'html' ? 'xhtml' : null;
  if (essence !== null) return isHtml(essence) ? 'html' : null;
  if (isBinary(bytes)) return null;
  if (!XML_DECLARATION.test(headOf(bytes, HEADER_BYTES))) return 'html';
  return rootElement(bytes) === 'html' ? 'xhtml' : null;
}

const PDF_SIGNATURE = /^(?:\xef\xbb\xbf)?[\t\n\r ]*%PDF-/;
/** Only their contents tell whether a ZIP archive or a compound file is a document. */
const OFFICE_SIGNATURE = /^(?:PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf)/;

export function documentFormat(bytes: Uint8Array): 'pdf' | 'office' | null {
  const head = headOf(bytes, SIGNATURE_BYTES);
  return PDF_SIGNATURE.test(head) ? 'pdf' : OFFICE_SIGNATURE.test(head) ? 'office' : null;
}

/** How a body that is no page is to be read for what it embeds. Servers often mislabel these, so the name counts too. */
export function assetSyntax(
  { pathname }: URL,
  headers: Header[],
  bytes: Uint8Array,
): 'css' | 'svg' | 'manifest' | null {
  const { essence } = mediaTypeOf(headers);
  if (essence === 'text/css') return 'css';
  if (essence === 'image/svg+xml') return 'svg';
  if (essence === 'application/manifest+json') return 'manifest';
  if (OPENS_WITH_MARKUP.test(headOf(bytes, HEADER_BYTES))) {
    return !isHtml(essence) && rootElement(bytes) === 'svg' ? 'svg' : null;
  }
  if (MANIFEST_PATH.test(pathname)) return 'manifest';
  return /\.css$/i.test(pathname) && !isBinary(bytes) ? 'css' : null;
}
