// Whether a page that claims to be a copy of another is one. A share of equal text cannot tell: one changed number is a new fact.
import type { Fingerprint } from '@crawlfleet/content';

export type Lines = Pick<Fingerprint, 'lines' | 'words' | 'prices'>;

/** What a print version may add, such as the site's name and a copyright line. */
const PRINT_ADDITION = { words: 40, share: 0.2 };
const QUERY_ADDITION = { words: 12, share: 0.05 };

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The words of each line that `page` has and `other` lacks. */
function linesOnlyIn(page: Lines, other: Lines): number[] {
  const left = new Map<number, number>();
  for (const line of other.lines) left.set(line, (left.get(line) ?? 0) + 1);
  return page.words.filter((_, index) => {
    const line = page.lines[index]!;
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}

/** Links may lead elsewhere, as when they carry the page's query along. */
export const hasSameLines = (page: Lines, other: Lines): boolean =>
  page.lines.length === other.lines.length && page.lines.every((line, at) => line === other.lines[at]);

/** A query may sort a list anew, or add a line such as "Replying to Ann". A link that it adds may be a list's next item. */
export function isVariantOf(page: Lines, original: Lines): boolean {
  if (page.lines.length < original.lines.length || linesOnlyIn(original, page).length > 0) return false;
  const added = linesOnlyIn(page, original);
  return !added.includes(0) && sum(added) <= Math.min(QUERY_ADDITION.words, QUERY_ADDITION.share * sum(original.words));
}

/** It may leave lines out, or add a few. If it does both, it may have changed one. */
export function isPrintOf(print: Lines, original: Lines): boolean {
  // Also keeps many small pages from each being compared with a huge one.
  if (original.lines.length > 4 * print.lines.length + 20) return false;
  // A print of a painting is a product, with a price of its own.
  const prices = new Set(original.prices);
  if (!print.prices.every((price) => prices.has(price))) return false;
  const addedLines = linesOnlyIn(print, original);
  const [added, missing] = [sum(addedLines), sum(linesOnlyIn(original, print))];
  const shared = sum(print.words) - added;
  const addedLinks = addedLines.filter((words) => words === 0).length;
  if (shared === 0 || addedLinks > 2) return false;
  if (added === 0) return missing <= shared;
  return missing === 0 && added <= Math.min(PRINT_ADDITION.words, PRINT_ADDITION.share * shared);
}

const PRINT_WORD = String.raw`(?:print(?:able|er[-_ ]?friendly)?(?:[-_ ]?(?:version|view|preview|page))?|amp|drucken|druckversion|imprimer|imprimir)`;
const PRINT_URL = new RegExp(String.raw`[/?&=._-]${PRINT_WORD}(?:$|[/?&=.])`, 'i');
const PRINT_TITLE = new RegExp(String.raw`^${PRINT_WORD}(?:$| ?[:|–—-] )| ?(?:[:|–—-] |[([])${PRINT_WORD}[)\]]?$`, 'i');

export const claimsToBePrint = (url: string, title: string): boolean =>
  PRINT_URL.test(url.slice(url.indexOf('/', 'https://'.length))) || PRINT_TITLE.test(title);

/** One title may add to the other, as the site's name or "Print:" does. */
export function titlesAgree(one: string, other: string): boolean {
  const wordsOf = (title: string): string => ` ${title.replace(PRINT_TITLE, '')} `.replace(/[\s,:|]+/g, ' ');
  return wordsOf(one).includes(wordsOf(other)) || wordsOf(other).includes(wordsOf(one));
}
