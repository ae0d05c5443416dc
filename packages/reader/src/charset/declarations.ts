// Reads a document's own charset declarations, and its title, from undecoded bytes.
import { LESS_THAN, Tokenizer } from '../markup/tokenizer.ts';
import { charsetOfLabel } from './labels.ts';

const HEAD_BYTES = 256 * 1024;
/** A browser honours a meta in the body too, but looking through every body would slow pages that have none. */
const BODY_BYTES = 2048;
const XML_DECLARATION_BYTES = 256;
const XML_ENCODING = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)/;
const CONTENT_CHARSET = /charset\s*=[\s"']*([^\s"';]+)/i;
const RAW_TEXT_ELEMENTS = new Set(['style', 'title', 'textarea', 'xmp']);

/** The first meta that names a known charset (HTML 13.2.3.2), anywhere in the head. */
export function metaCharset(body: Buffer): string | null {
  return findInHead(body, 'meta', (tag) => charsetOfOwnLabel(labelOfMeta(tag)));
}

export function xmlCharset(body: Buffer): string | null {
  return charsetOfOwnLabel(XML_ENCODING.exec(body.toString('latin1', 0, XML_DECLARATION_BYTES))?.[1]);
}

export function titleBytes(body: Buffer): Buffer | null {
  return findInHead(body, 'title', (tag) => body.subarray(tag.position, tag.rawTextEnd('title', false)));
}

function findInHead<Found>(body: Buffer, wanted: string, read: (tag: Tokenizer) => Found | null): Found | null {
  const tag = new Tokenizer(body.subarray(0, HEAD_BYTES));
  let end = tag.bytes.length;
  for (let at = tag.find(LESS_THAN, 0); at < end; at = tag.find(LESS_THAN, tag.position)) {
    if (tag.read(at, false) !== 'start') continue;
    const name = tag.tagName();
    const found = name === wanted ? read(tag) : null;
    if (found !== null) return found;
    if (name === 'body') end = Math.min(end, at + BODY_BYTES);
    else if (tag.selfClosing) continue;
    else if (name === 'script') tag.position = tag.scriptEnd();
    else if (RAW_TEXT_ELEMENTS.has(name)) tag.position = tag.rawTextEnd(name, false);
  }
  return null;
}

function labelOfMeta(tag: Tokenizer): string | undefined {
  const label = tag.attribute('charset');
  // `<meta charset=gbk/>` has the slash in its value.
  if (label !== null) return label.replace(/["';/]/g, '');
  if (tag.attribute('http-equiv')?.trim().toLowerCase() !== 'content-type') return undefined;
  return CONTENT_CHARSET.exec(tag.attribute('content') ?? '')?.[1];
}

/** A declaration that was readable as ASCII cannot be in UTF-16, so that label means UTF-8 (HTML 13.2.3.2). */
function charsetOfOwnLabel(label: string | undefined): string | null {
  const charset = label === undefined ? null : charsetOfLabel(label);
  if (charset === 'UTF-16LE' || charset === 'UTF-16BE') return 'UTF-8';
  return charset === 'x-user-defined' ? 'windows-1252' : charset;
}
