import { withoutUserinfo } from '@crawlfleet/url';
import { isTag, type Element } from 'domhandler';

/** A base or a link around many paragraphs is written many times, so its length must be bounded. */
export const MAX_LINK_LENGTH = 4096;
const SAFE_SCHEME = /^(?:https?|ftp|mailto|tel):/;

/** Gives an absolute URL, or null for one that is not to be written. */
export type Resolve = (reference: string) => string | null;

export function resolverFor(baseUrl: string): Resolve {
  const base = baseUrl.length <= MAX_LINK_LENGTH ? baseUrl : undefined;
  return (reference) => {
    const url = URL.parse(reference, base)?.href;
    return url !== undefined && url.length <= MAX_LINK_LENGTH && SAFE_SCHEME.test(url) ? withoutUserinfo(url) : null;
  };
}

const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy', 'data-actualsrc'];
const PLACEHOLDER = /\b(?:1x1|blank|lazy|loading|pixel|placeholder|spacer|transparent)\.(?:gif|png|svg)\b/i;
/** A URL may hold commas, but not end in one. HTML 4.8.4.3.10. */
const CANDIDATE = /([^\s,]\S*)(?:(?<=,)|\s+([\d.]*)[^,]*|$)/g;

function largestOf({ attribs }: Element, name: string): string | undefined {
  let largest: { url: string; size: number } | undefined;
  for (const [, url = '', descriptor] of attribs[name]?.matchAll(CANDIDATE) ?? []) {
    const size = Number(descriptor) || 1;
    if (!largest || size > largest.size) largest = { url: url.replace(/,$/, ''), size };
  }
  return largest?.url;
}

/** The URL that a script or the browser would load in the end. Null for a tracking pixel. */
export function imageUrl(image: Element, resolve: Resolve): string | null {
  const { src = '', width, height } = image.attribs;
  const lazy = [
    ...LAZY_SOURCES.map((name) => image.attribs[name]),
    largestOf(image, 'data-srcset'),
    largestOf(image, 'data-lazy-srcset'),
  ];
  const source = sourceBefore(image);
  const responsive = [
    largestOf(image, 'srcset'),
    source && (largestOf(source, 'data-srcset') ?? largestOf(source, 'srcset')),
  ];
  const isPixel = Number(width) <= 1 && Number(height) <= 1;
  const candidates = isPixel || PLACEHOLDER.test(src) ? [...lazy, ...responsive] : [...lazy, src, ...responsive];
  for (const candidate of candidates) {
    const url = candidate?.trim() ? resolve(candidate) : null;
    if (url !== null) return url;
  }
  return null;
}

/** A picture's last `source` is its most widely supported. */
function sourceBefore(image: Element): Element | undefined {
  let node = image.prev;
  while (node && !isTag(node)) node = node.prev;
  return node?.name === 'source' ? node : undefined;
}
