import type { Database } from '@crawlfleet/database';
import { searchPages } from '@crawlfleet/search-index';
import { dice } from '../support/generated-web.mjs';
import { percentile, rounded, timesOf, type Figures } from './harness.ts';
import { hostOf, LAST_PHRASE, pageOf, WORDS, zipf } from './text-corpus.ts';

/** Times `each` searches of every kind, for 20 results with their snippets. */
export async function timeQueries(database: Database, each: number, seed = 2): Promise<Figures> {
  const roll = dice(-seed);
  const some = (count: number, among?: number) =>
    Array.from({ length: count }, () => WORDS[zipf(roll, among)]).join(' ');
  const common = (count: number) => Array.from({ length: count }, () => WORDS[roll(9)]).join(' ');
  const longWord = () => WORDS[1000 + zipf(roll, 50_000)];
  const kinds = {
    'rare word': () => WORDS[10_000 + roll(100_000)],
    'common word': () => common(1),
    'two words': () => some(2),
    'three words': () => some(3),
    'phrase from a page': () =>
      `"${pageOf(1 + roll(1000))
        .text.split(' ', 3)
        .join(' ')}"`,
    'frequent phrase': () => `"${common(2)}"`,
    'rare phrase': () => `"${common(4)}"`,
    'absent phrase': () => `"${common(8)}"`,
    exclusion: () => `${some(1)} -${some(1)}`,
    site: () => `${some(1 + roll(2))} site:${hostOf(zipf(roll, 100))}`,
    prefix: () => `${some(roll(2))} ${WORDS[100 + zipf(roll, 50_000)].slice(0, 3 + roll(3))}`,
    typo: () => `${some(roll(2))} ${longWord().replace(/^(..)(.)(.)/, '$1$3$2')}`,
  };
  const [figures, all]: [Figures, number[]] = [{}, []];
  for (const [kind, queryOf] of Object.entries(kinds)) {
    const queries = Array.from({ length: each }, queryOf);
    let cutShort = 0;
    const times = await timesOf(each, async (at) => {
      const { isCutShort } = await searchPages(database, { query: queries[at], limit: 20 });
      cutShort += Number(isCutShort);
    });
    figures[`${kind}, p95 ms`] = rounded(percentile(times, 0.95));
    if (cutShort > 0) figures[`${kind}, share cut short`] = cutShort / each;
    all.push(...times);
  }
  return { 'median ms': rounded(percentile(all, 0.5)), 'p95 ms': rounded(percentile(all, 0.95)), ...figures };
}

/** The worst case: nearly every page has the phrase's words, and the search is followed to its end. */
export async function timeLastPhrase(database: Database): Promise<Figures> {
  const start = performance.now();
  let [found, requests] = [0, 0];
  for (let cursor: string | null = ''; cursor !== null; requests++) {
    const { results, next } = await searchPages(database, { query: `"${LAST_PHRASE}"`, limit: 20, cursor });
    [found, cursor] = [found + results.length, next];
  }
  if (found !== 1) throw new Error(`The last page's phrase was found ${found} times.`);
  return { 'last phrase, s': (performance.now() - start) / 1000, 'last phrase, requests': requests };
}
