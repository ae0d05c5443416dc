// How each term of a query is read: as typed, or if no page holds it, more loosely or with its spelling corrected.
import type { Sql } from '@crawlfleet/database';
import { looserReadings, termsOf, variantsOf, type Language, type Query, type Term } from '@crawlfleet/search';
import { bestVariant } from './corrections.ts';
import { NO_LAST, type Cursor } from './cursor.ts';
import { textTier, titleTier, type Wanted } from './tiers.ts';
import { END, shareOfCommonPrefix, walkText, walkTitles } from './walk.ts';

/** Each costs some hundreds of lookups. */
const MAX_CORRECTIONS = 3;

interface Reading {
  terms: Term[];
  /** The word that stands for a misspelt one. */
  correction?: string;
}

/** A reading has a number, for cursors: 0 is the term as typed, then come its looser readings, and then its variants. */
export function readingOf(term: Term, number: number, languages: Language[]): Reading {
  if (number === 0) return { terms: [term] };
  const looser = looserReadings(term, languages);
  const correction = variantsOf(term)[number - 1 - looser.length];
  return correction ? { terms: termsOf(correction, languages), correction } : { terms: looser[number - 1] ?? [term] };
}

export interface Scope {
  languages: Language[];
  filters: string[];
  /** Without those for hosts: a word that some other host has is spelt right. */
  crawlFilters: string[];
  start: Cursor;
}

/** The number of each term's reading. */
export async function chooseReadings(sql: Sql, query: Query, scope: Scope): Promise<number[]> {
  const { languages, filters, crawlFilters, start } = scope;
  const isFound = (terms: Term[], within = filters): Promise<boolean> =>
    hasMatch(sql, { terms, excluded: [], filters: within }, start);
  const firstFound = async (readings: Term[][]): Promise<number | undefined> => {
    for (const [number, terms] of readings.entries()) if (await isFound(terms)) return number;
    return undefined;
  };

  const numbers: (number | undefined)[] = [];
  for (const term of query.terms) {
    const looser = looserReadings(term, languages);
    numbers.push(looser.length > 0 ? await firstFound([[term], ...looser]) : 0);
  }

  const missing = [...query.terms.entries()].filter(([at]) => numbers[at] === undefined);
  for (const [at, term] of missing.length > MAX_CORRECTIONS ? [] : missing) {
    const variants = query.plainWords.includes(term.text) ? variantsOf(term) : [];
    if (variants.length === 0 || (filters.length > crawlFilters.length && (await isFound([term], crawlFilters)))) break;
    const terms = query.terms
      .flatMap((other, place) =>
        numbers[place] === undefined ? [] : readingOf(other, numbers[place], languages).terms,
      )
      // The index would gather a prefix's matches again for each group of variants.
      .filter(({ isPrefix }) => !isPrefix);
    const beside = (others: Term[]): Promise<string | undefined> =>
      bestVariant(sql, variants, { terms: others, excluded: [], filters }, languages, start);
    // The other words may be meant as the starts of a title's.
    const best = (await beside(terms)) ?? (terms.length > 0 ? await beside([]) : undefined);
    if (best === undefined) break;
    numbers[at] = 1 + looserReadings(term, languages).length + variants.indexOf(best);
  }
  // While one term finds nothing, so does the query, however the others are read.
  return numbers.every((number) => number !== undefined) ? numbers : [];
}

async function hasMatch(sql: Sql, wanted: Wanted, { text, lastText, titles }: Cursor): Promise<boolean> {
  const tier = textTier(wanted);
  if (text.tier < END.tier && (await shareOfCommonPrefix(sql, tier, lastText)) > 0) return true;
  const inText = await walkText(sql, [tier], text, lastText, 1);
  // A walk that was cut short may yet find the term.
  return inText.next !== END || (await walkTitles(sql, [titleTier(wanted)], titles, NO_LAST, 1)).length > 0;
}
