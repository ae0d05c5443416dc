import { headerValues, type Header } from './capture.ts';

export interface MediaType {
  /** `type/subtype` in lower case, or null when the response names no usable type. */
  essence: string | null;
  /** The label as sent. It may name no encoding. */
  charset: string | null;
}

const ESSENCE = /^[\t ]*([\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+)[\t ]*(?:;|$)/;
// A quoted string hides commas and semicolons, and may be left open (Fetch, "collect an HTTP quoted string").
const LIST_ITEM = /(?:[^",]|"(?:[^"\\]|\\.)*"?)+/g;
const PARAMETER = /;[\t ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.)*)"?|([^;]*)))?/g;
const SLOPPY_ESSENCE = /^[\t ]*([\w.+-]+\/[\w.+-]+)[\t :]+charset\b/i;
const SLOPPY_CHARSET = /\bcharset[\t ]*[=:][\t "']*([\w.:-]+)/i;

// MIME Sniffing, section 7: these say no more than a missing header does.
const UNKNOWN_TYPES = new Set(['unknown/unknown', 'application/unknown']);
const FEED_TYPES = new Set([
  'application/rss+xml',
  'application/x-rss+xml',
  'application/atom+xml',
  'application/rdf+xml',
  'application/xml',
  'text/xml',
]);

// Each response is asked several times, and most have the type of the one before.
let last = { header: '', type: parseMediaType('') };

export function mediaTypeOf(headers: Header[]): Readonly<MediaType> {
  const header = headerValues(headers, 'content-type').join(',');
  if (header !== last.header) last = { header, type: parseMediaType(header) };
  return last.type;
}

/** Fetch's "extract a MIME type": the last usable value wins, and inherits the charset of an equal one before it. */
function parseMediaType(combined: string): MediaType {
  let essence: string | null = null;
  let charset: string | null = null;
  for (const value of combined.match(LIST_ITEM) ?? []) {
    const named = (ESSENCE.exec(value) ?? SLOPPY_ESSENCE.exec(value))?.[1]?.toLowerCase();
    if (named === undefined || named === '*/*') continue;
    charset = charsetParameterOf(value) ?? (named === essence ? charset : null);
    essence = named;
  }
  return {
    essence: essence !== null && UNKNOWN_TYPES.has(essence) ? null : essence,
    // Browsers drop the charset of `text/html, charset=gbk`. A label is checked against the bytes, so it is safe to keep.
    charset: charset ?? SLOPPY_CHARSET.exec(combined)?.[1] ?? null,
  };
}

function charsetParameterOf(value: string): string | null {
  for (const [, name, quoted, bare] of value.matchAll(PARAMETER)) {
    if (name?.toLowerCase() !== 'charset') continue;
    const label = quoted?.replace(/\\(.)/g, '$1') ?? bare?.trim().replaceAll("'", '');
    if (label) return label;
  }
  return null;
}

/** True for `text/html` alone; see also `isXhtml`. */
export function isHtml(essence: string | null): boolean {
  return essence === 'text/html';
}

export function isXhtml(essence: string | null): boolean {
  return essence === 'application/xhtml+xml';
}

export function isFeedType(essence: string | null): boolean {
  return essence !== null && FEED_TYPES.has(essence);
}

/** Whether a crawl wants a body of this type. A response with no usable type counts as HTML. */
export function accepts(accept: string[], essence: string | null): boolean {
  const type = essence ?? 'text/html';
  if (accept.length === 0) return isHtml(type) || isXhtml(type);
  return accept.some((entry) => {
    const range = entry.trim().toLowerCase();
    return range === '*/*' || range === type || (range.endsWith('/*') && type.startsWith(range.slice(0, -1)));
  });
}
