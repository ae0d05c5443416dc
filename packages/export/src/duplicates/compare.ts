// Whether a page that claims to be a copy of another is one. A share of equal text cannot tell: one changed number is a new fact.
import type { Fingerprint } from '@crawlfleet/content';

export type Lines = Pick<Fingerprint, 'lines' | 'words'>;

/** What a print version may add, such as the site's name and a copyright line. */
const PRINT_ADDITION = { words: 40, share: 0.2 };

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

/** Links may lead elsewhere, as when they carry the page's query along. With `anyOrder`, a list may be sorted anew. */
export function hasSameLines(page: Lines, other: Lines, anyOrder: boolean): boolean {
  if (page.lines.length !== other.lines.length) return false;
  return anyOrder ? linesOnlyIn(page, other).length === 0 : page.lines.every((line, at) => line === other.lines[at]);
}

/** It may leave lines out, or add a few. If it does both, it may have changed one. */
export function isPrintOf(print: Lines, original: Lines): boolean {
  // Also keeps many small pages from each being compared with a huge one.
  if (original.lines.length > 4 * print.lines.length + 20) return false;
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
