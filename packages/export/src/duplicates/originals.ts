import { hash } from 'node:crypto';
import type { Fingerprint } from '@crawlfleet/content';
import type { DuplicateReason, Row } from '@crawlfleet/model';
import { claimsToBePrint, hasSameLines, isPrintOf, isVariantOf, titlesAgree, type Lines } from './compare.ts';

export interface Duplicate {
  duplicateOf: string;
  reason: DuplicateReason;
}

export type Page = Pick<
  Row,
  'url' | 'title' | 'canonical' | 'digest' | 'rendered' | 'truncated' | 'charset' | 'bytes' | 'fields'
>;

interface Original extends Lines {
  url: string;
  title: string;
  product: number;
}

/** A print version is compared with so many pages under each key, however many share a description. */
const MAX_CANDIDATES = 8;
const INDEX_FILE = /\/(?:index|default)\.\w+$/i;

const keyOf = (...parts: unknown[]): string => hash('md5', JSON.stringify(parts), 'binary');
const withoutQuery = (url: string): string => url.replace(/\?.*/, '');

export const namesAnother = ({ url, canonical }: Page): boolean => canonical !== null && canonical !== url;
export const looksLikePrint = ({ url, title, canonical }: Page): boolean =>
  canonical !== url && claimsToBePrint(url, title ?? '');

/** The pages that are kept. Each new page costs a few look-ups, and is a duplicate only of a page that stays. */
export class Originals {
  /** The URL of a duplicate leads to its original. */
  readonly #byUrl = new Map<string, Original>();
  readonly #byKey = new Map<string, Original>();
  readonly #byLine = new Map<number, Original[]>();

  /** Keeps the page, or says what it is a duplicate of. */
  add(page: Page, fingerprint: Fingerprint | undefined): Duplicate | undefined {
    // What was cut off may differ.
    if (page.truncated) return undefined;
    const title = page.title ?? '';
    const bytesKey = bytesKeyOf(page, fingerprint);
    const contentKey = fingerprint && keyOf(title, fingerprint.content, fingerprint.product, page.fields);
    const isPrint = looksLikePrint(page) || fingerprint?.isPrinted === true;
    const found = (original: Original | undefined, reason: DuplicateReason): Duplicate | undefined => {
      if (!original) return undefined;
      this.#byUrl.set(page.url, original);
      if (bytesKey && !this.#byKey.has(bytesKey)) this.#byKey.set(bytesKey, original);
      return { duplicateOf: original.url, reason };
    };
    const duplicate =
      found(fingerprint && this.#canonicalOf(page, fingerprint, isPrint), 'canonical') ??
      found(this.#byKey.get(bytesKey ?? ''), 'same_bytes') ??
      found(this.#byKey.get(contentKey ?? ''), 'same_content') ??
      found(fingerprint && isPrint ? this.#sourceOfPrint(title, fingerprint) : undefined, 'print_version');
    if (duplicate) return duplicate;

    const { lines = [], words = [], prices = [], product = 0 } = fingerprint ?? {};
    const original = { url: page.url, title, lines, words, prices, product };
    this.#byUrl.set(page.url, original);
    for (const key of [bytesKey, contentKey]) if (key) this.#byKey.set(key, original);
    for (const line of fingerprint && !isPrint ? keyLinesOf(fingerprint) : []) {
      const others = this.#byLine.get(line);
      if (!others) this.#byLine.set(line, [original]);
      else if (others.length < MAX_CANDIDATES) others.push(original);
    }
    return undefined;
  }

  /** Canonicals are often wrong, so the content must bear one out. */
  #canonicalOf(page: Page, fingerprint: Fingerprint, isPrint: boolean): Original | undefined {
    const target = namesAnother(page) ? this.#byUrl.get(page.canonical!) : undefined;
    if (!target || !titlesAgree(page.title ?? '', target.title)) return undefined;
    const matches = withoutQuery(page.url) === withoutQuery(target.url) ? isVariantOf : hasSameLines;
    const isSame = fingerprint.product === target.product && matches(fingerprint, target);
    return isSame || (isPrint && isPrintOf(fingerprint, target)) ? target : undefined;
  }

  #sourceOfPrint(title: string, print: Fingerprint): Original | undefined {
    return keyLinesOf(print)
      .flatMap((line) => this.#byLine.get(line) ?? [])
      .find((original) => titlesAgree(title, original.title) && isPrintOf(print, original));
  }
}

/** Equal bytes are not enough where scripts fill the page, or where `photo.jpg` is another file in each folder. */
function bytesKeyOf({ url, digest, rendered, charset, bytes }: Page, fingerprint?: Fingerprint): string | undefined {
  if (digest === null || rendered) return undefined;
  if (fingerprint) return keyOf(digest, charset, fingerprint.pictures);
  const isBinary = charset === null && Boolean(bytes);
  return isBinary ? keyOf(digest) : keyOf(digest, url.replace(INDEX_FILE, '/'));
}

/** The headline and the longest line, of which a print version has at least one. */
function keyLinesOf({ lines, words, headline }: Fingerprint): number[] {
  const longest = words.reduce((best, count, index) => (count > words[best]! ? index : best), 0);
  return [...new Set([headline, longest])].flatMap((index) => lines[index] ?? []);
}
