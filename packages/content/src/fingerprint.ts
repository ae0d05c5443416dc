// What is kept of a page to tell whether another is the same page. It is small, and holds none of the text.
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { isTag, isText, type Element } from 'domhandler';
import type { PageDocument } from './document.ts';
import { walk } from './write/walk.ts';

export interface Fingerprint {
  /** A digest of the main content, with the addresses of its links. */
  content: string;
  /** A checksum of the addresses of its pictures. */
  pictures: number;
  /** A checksum of the page's names, prices and pictures, which may lie outside what was chosen as its content. */
  product: number;
  /** A checksum of each amount of money on the page. */
  prices: number[];
  /** A checksum of each line's words and pictures. */
  lines: number[];
  /** The words in each line. One that is only a link has none. */
  words: number[];
  /** The index of the first heading, or -1. */
  headline: number;
  /** It says when it was printed. */
  isPrinted: boolean;
}

/** A page that has scripts and fewer words may say only "Loading", and get its content from them. */
const MIN_WORDS_BESIDE_SCRIPT = 12;
const MAX_STAMP_LENGTH = 200;

const DESTINATION = /\]\(<?((?:[^\s()<>]|\([^\s()]*\))+)>?\)/g;
const ONLY_LINKS = /^(?:[-*] )?(?:\[[^[\]]*\][ |·]*)+$/;
/** "Printed in 1987" and "Printed on canvas" are facts, so a stamp must have a time of day or an address. */
const STAMP =
  /^[*_]*(?:(?:this )?page (?:was )?)?(?:printed|generated|rendered|retrieved) (?:at|on|from)\b.*(?:\d:\d\d|https?:)/i;
const COUNTER_OR_BUTTON =
  /^[*_[]*(?:[\d,.]+ views|views: [\d,.]+|viewed [\d,.]+ times|print(?: this(?: \w+)?| version)?)[.*_\]]*$/i;
const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|kr\b|zł|円|元|EUR|USD|GBP|CHF)|\d[.,]\d\d(?![\d.]| ?m?s)/u;
const AMOUNT = /\p{Sc}\s?\d+(?:[.,]\d+)*|(?<![\d.,])\d[\d.,]{0,15}\s?\p{Sc}/gu;
/** "Colour: red", and no clock or counter. */
const LABEL = /^\s*(?!.{0,20}(?:view|visit|online|time|date|generated|served))\p{L}[\p{L} ]{1,20}:/iu;
const NOT_THE_PRODUCT = new Set(['head', 'nav', 'footer', 'style', 'template', 'noscript', 'svg']);
const MEDIA = new Set(['img', 'video', 'audio', 'source', 'iframe', 'embed']);

const isIncidental = (line: string): boolean =>
  line.length <= MAX_STAMP_LENGTH && (STAMP.test(line) || COUNTER_OR_BUTTON.test(line));

/** Undefined for a page with no text, about which nothing can be told. */
export function fingerprintOf(document: PageDocument, markdown: string): Fingerprint | undefined {
  const { url } = document.body.capture;
  const local = localizer(url);
  const [lines, words, kept]: [number[], number[], string[]] = [[], [], []];
  let [pictures, headline, isPrinted, allWords] = [0, -1, false, 0];
  for (const line of markdown.split('\n')) {
    if (line === '') continue;
    let links = '';
    const text = line.replace(DESTINATION, (_, address: string, at: number) => {
      if (line[line.lastIndexOf('[', at) - 1] !== '!') {
        links += ` ${local(address)}`;
        return ']';
      }
      pictures = crc32(local(address), pictures);
      return `](${local(address)})`;
    });
    if (isIncidental(text)) {
      isPrinted ||= /printed/i.test(text);
      continue;
    }
    if (headline < 0 && text.startsWith('#')) headline = lines.length;
    const count = wordsIn(text);
    allWords += count;
    kept.push(text + links);
    lines.push(crc32(text.replace(/^#+ /, '').replace(/[[\]]/g, '')));
    words.push(links !== '' && ONLY_LINKS.test(text) ? 0 : count);
  }
  const { product, prices, hasScript } = productOf(document, local);
  if (allWords < (hasScript && document.body.capture.dom === undefined ? MIN_WORDS_BESIDE_SCRIPT : 1)) return undefined;
  return {
    content: hash('sha1', kept.join('\n'), 'base64'),
    pictures,
    product,
    prices,
    lines,
    words,
    headline,
    isPrinted,
  };
}

/** An estimate that also serves scripts without spaces. */
const wordsIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / 6);

/** Writes an address so that it is the same in each copy of a page, whatever the copy's own origin and URL. */
function localizer(pageUrl: string): (address: string) => string {
  const [own, root] = [`${pageUrl}#`, `${new URL(pageUrl).origin}/`];
  return (address) => {
    if (address.startsWith(own)) return address.slice(pageUrl.length);
    return address.startsWith(root) ? address.slice(root.length - 1) : address;
  };
}

const namesProduct = ({ name, attribs }: Element): boolean =>
  name === 'h1' || (attribs['class']?.includes('price') ?? false) || /^(?:price|sku)$/.test(attribs['itemprop'] ?? '');

/** A box beside the content may hold all that tells two products apart. */
function statesFact({ name, children: [first] }: Element): boolean {
  if (name !== 'p' && name !== 'li') return name === 'dd';
  const label = first && isTag(first) ? first.firstChild : first;
  return Boolean(label && isText(label) && LABEL.test(label.data));
}

function productOf(
  document: PageDocument,
  local: (address: string) => string,
): Pick<Fingerprint, 'product' | 'prices'> & { hasScript: boolean } {
  let product = 0;
  const prices: number[] = [];
  if (!document.body.isPage) return { product, prices, hasScript: false };
  const add = (text: string): void => void (product = crc32(text.trim(), product));
  const { children } = document.tree.document;
  let isNaming = false;
  let asides = 0;
  walk(children, {
    text(text) {
      if (isNaming || (PRICE.test(text) && !isIncidental(text.trim()))) add(text);
      for (const amount of text.match(AMOUNT) ?? []) prices.push(crc32(amount));
    },
    enter(element) {
      const { name, attribs } = element;
      if (name === 'script' || NOT_THE_PRODUCT.has(name)) return 'skip';
      const source = MEDIA.has(name) && attribs['width'] !== '1' && (attribs['data-src'] ?? attribs['src']);
      if (source) add(local(URL.parse(source, document.body.capture.url)?.href ?? source));
      if (isNaming) return undefined;
      if (!namesProduct(element) && !(asides > 0 && statesFact(element))) {
        if (name !== 'aside') return undefined;
        asides++;
        return () => void (asides -= 1);
      }
      isNaming = true;
      return () => void (isNaming = false);
    },
  });
  return { product, prices, hasScript: /<script(?![^>]{0,200}json)/i.test(document.body.text) };
}
