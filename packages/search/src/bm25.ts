// BM25F (Robertson, Zaragoza and Taylor, 2004). A key's counts in a page's fields are summed when it is indexed.
import type { TextSection } from './body.ts';
import { languageOf } from './language.ts';
import type { Term } from './terms.ts';
import { keysOf, wordsOf } from './text-words.ts';
import { searchablePageUrl, type PageWithUrl } from './urls.ts';

const K1 = 1.2;

/**
 * Lengths are compared with fixed ones, not with averages, so that no page's weights depend on other pages. The usual
 * `b` of 0.75 buries a long reference page, of whose many headings one is the answer.
 */
const FIELDS = {
  title: { weight: 10, b: 0.75, usualLength: 5 },
  url: { weight: 1, b: 0, usualLength: 1 },
  headings: { weight: 3, b: 0, usualLength: 1 },
  body: { weight: 1, b: 0.5, usualLength: 1000 },
};

/** For a page that has the query's words in their order and form. */
const AS_TYPED_BOOST = 2;

/** A page's main content. */
export interface PageText {
  text?: string;
  headings?: string[];
  sections?: TextSection[];
}

/** By key. */
export type Weights = Map<string, number>;

export interface WeighedPage {
  weights: Weights;
  titleKeys: Set<string>;
  /** See `Words`. */
  sequence: string;
}

export function weighPage(row: PageWithUrl, { text = '', headings = [] }: PageText = {}): WeighedPage {
  const fields = { title: row.title ?? '', url: searchablePageUrl(row), headings: headings.join(' '), body: text };
  const page: WeighedPage = { weights: new Map(), titleKeys: new Set(), sequence: '' };
  for (const [name, { weight, b, usualLength }] of Object.entries(FIELDS)) {
    const { counts, length, sequence } = wordsOf(fields[name as keyof typeof FIELDS], languageOf(row.lang));
    const each = weight / (1 - b + (b * length) / usualLength);
    addWeights(page.weights, counts, each);
    if (name === 'title') page.titleKeys = new Set(counts.keys());
    // The body holds the headings too.
    if (name !== 'headings') page.sequence += `${sequence} `;
  }
  return page;
}

/** Apart from `weighPage`, all of which V8 would optimize for this loop's sake, again and again. */
function addWeights(weights: Weights, counts: Map<string, number>, each: number): void {
  counts.forEach((count, key) => weights.set(key, (weights.get(key) ?? 0) + count * each));
}

export interface RatedTerm extends Term {
  /** Its inverse document frequency. */
  idf: number;
}

export const idfOf = (matches: number, pages: number): number =>
  Math.log(1 + (pages - matches + 0.5) / (matches + 0.5));

export const prefixesOf = ({ isPrefix, steps }: Term): string[] => (isPrefix ? (steps.at(-1)?.forms ?? []) : []);

/** A phrase weighs as much as its lightest word. */
function weightOf(term: Term, weights: Weights): number {
  const longer = prefixesOf(term).flatMap((prefix) => [...weights.keys()].filter((key) => key.startsWith(prefix)));
  const heaviest = (keys: string[]): number => keys.reduce((most, key) => Math.max(most, weights.get(key) ?? 0), 0);
  return Math.min(...term.steps.map((step) => heaviest([...keysOf(step), ...longer])));
}

export function scoreOf(terms: RatedTerm[], weights: Weights, isAsTyped: boolean): number {
  return terms.reduce((score, term) => {
    const weight = weightOf(term, weights) * (isAsTyped ? AS_TYPED_BOOST : 1);
    return score + (term.idf * weight) / (K1 + weight);
  }, 0);
}
