// Which attributes of which elements embed something.
import { cssReferences } from './css.ts';
import { srcsetReferences } from './srcset.ts';

export interface Element {
  /** In lower case, without a prefix. */
  name: string;
  isSvg: boolean;
  /** Decoded, or '' if there is none. */
  attribute(name: string): string;
}

type Syntax = (value: string) => string[];

const one: Syntax = (value) => [value];
const IMAGE = { src: one, srcset: srcsetReferences };

const HTML_ATTRIBUTES = new Map<string, Record<string, Syntax>>([
  ...['img', 'image', 'source', 'amp-img', 'amp-anim'].map((name) => [name, IMAGE] as const),
  ...['audio', 'embed', 'script', 'track'].map((name) => [name, { src: one }] as const),
  ...['body', 'table', 'thead', 'tbody', 'tfoot', 'tr', 'td', 'th'].map((name) => [name, { background: one }] as const),
  ['video', { src: one, poster: one }],
  ['object', { data: one }],
]);

const SVG_PRESENTATION = /^(?:fill|stroke|filter|mask|clip-path|cursor|marker-(?:start|mid|end))$/;
/** XML may bind XLink to any prefix. */
const SVG_HREF = /^(?:[\w.-]+:)?href$/;

// No standard names these. They are those of lazysizes, lozad, vanilla-lazyload, jQuery's and WordPress's plug-ins.
const LAZY = /^data-(?:[a-z-]+-)?(?:src|original|lazy|lazyload|echo|poster|bg|background|background-image)$/;
const LAZY_SET = /^data-(?:[a-z-]+-)?(?:srcset|bgset|original-set)$/;
const MAY_LOAD_LAZILY = new Set(['img', 'source', 'video', 'audio', 'track', 'iframe', 'embed', 'script']);
const LOOKS_LIKE_URL = /[/?]|\.[a-z]/i;
const IMAGE_FILE = /\.(?:a?png|avif|gif|jpe?g|jxl|svg|webp)\s*(?:$|[?#])/i;
const PLACEHOLDER = /\{[^{}]*\}|<%/;

/** Whether a script has yet to fill it in, as in `/{{ name }}.png` or `/photo_{width}x.jpg`. */
export const hasPlaceholder = (reference: string): boolean => PLACEHOLDER.test(reference);

/** The references in one attribute. Those of `<link>` depend on its `rel`, and are not among them. */
export function embedsIn(element: Element, attribute: string): string[] {
  const syntax = syntaxOf(element, attribute);
  if (syntax) return syntax(element.attribute(attribute));
  return attribute.startsWith('data-') ? lazyEmbeds(element, attribute) : [];
}

function syntaxOf(element: Element, attribute: string): Syntax | undefined {
  const { name, isSvg } = element;
  if (attribute === 'style' || (isSvg && SVG_PRESENTATION.test(attribute))) return cssReferences;
  if (isSvg) return name !== 'a' && SVG_HREF.test(attribute) ? one : undefined;
  if (name === 'input' && attribute === 'src') return /^image$/i.test(element.attribute('type')) ? one : undefined;
  const syntaxes = HTML_ATTRIBUTES.get(name);
  return syntaxes && Object.hasOwn(syntaxes, attribute) ? syntaxes[attribute] : undefined;
}

/** Sites use the same names for other things, as in `data-lazy="true"` and `data-bg="dark"`, so the value must fit. */
function lazyEmbeds(element: Element, attribute: string): string[] {
  const isSet = LAZY_SET.test(attribute);
  if (!isSet && !LAZY.test(attribute)) return [];
  const value = element.attribute(attribute);
  const inCss = cssReferences(value);
  const expected = MAY_LOAD_LAZILY.has(element.name) || inCss.length > 0 ? LOOKS_LIKE_URL : IMAGE_FILE;
  const references = inCss.length > 0 ? inCss : isSet ? srcsetReferences(value) : [value];
  return references.filter((reference) => expected.test(reference) && !hasPlaceholder(reference));
}
