import type { Sql } from '@crawlfleet/database';
import { loosen, parseQuery, type Language, type Term } from '@crawlfleet/search';
import { firstCursor, formatCursor, parseCursor, TITLES_ONLY, type Cursor } from './cursor.ts';
import { bestFirst, rateTerms, scoreTexts, scoreTitles } from './rank.ts';
import { filtersOf, textOf, textTier, textTiers, titleTier, titleTiers, type Wanted } from './tiers.ts';
import { END, PLAN_FOR_WINDOWS, walk, type Match, type Place } from './walk.ts';

export interface Search {
  query: string;
  crawlId?: number;
  /** As a person types it. */
  host?: string;
  limit: number;
  /** The `next` of the results before. */
  cursor?: string;
}

interface Matches {
  matches: { crawlId: number; urlId: number }[];
  next: string | null;
  /** What was looked for in the end, if text was searched. */
  terms?: Term[];
}

const NO_LAST = Number.MAX_SAFE_INTEGER;
const ROUND = 500;

// It takes one step through the index for each.
const INDEXED_LANGUAGES = `
  WITH RECURSIVE found (language) AS (
    SELECT min(language) FROM search_entries
    UNION ALL
    SELECT (SELECT min(language) FROM search_entries WHERE language > found.language) FROM found WHERE language IS NOT NULL
  )
  SELECT language FROM found WHERE language IS NOT NULL`;

/** The best first. Needs a transaction. */
export async function findMatches(sql: Sql, { query: typed, crawlId, host, limit, cursor }: Search): Promise<Matches> {
  const languages = (await sql.query<{ language: Language }>(INDEXED_LANGUAGES)).map(({ language }) => language);
  const query = parseQuery(typed, languages);
  const hasTerms = query.terms.length > 0;
  const start = cursor ? parseCursor(cursor) : hasTerms ? await firstCursor(sql, crawlId) : TITLES_ONLY;
  const filters = filtersOf(query, crawlId, host);
  if (!hasTerms && query.sites.length === 0) return { matches: [], next: null };
  await sql.query(PLAN_FOR_WINDOWS);

  const read = (loosened: number[]): Promise<Matches> => {
    const terms = query.terms.flatMap((term, at) => (loosened.includes(at) ? loosen(term, languages) : term));
    const wanted = { terms, excluded: query.excluded, filters };
    return hasTerms && start.lastText > 0
      ? byScore(sql, wanted, textOf(query.terms), { ...start, loosened }, limit)
      : byTier(sql, wanted, { ...start, loosened }, limit);
  };
  if (cursor) return read(start.loosened);
  // Asking for each term costs less than a search in text, but about as much as one in titles.
  const asTyped = start.lastText > 0 ? undefined : await read([]);
  if (asTyped?.matches.length) return asTyped;

  const loosened: number[] = [];
  for (const [at, term] of query.terms.entries()) {
    if (loosen(term, languages)[0] === term) continue;
    if (!(await hasMatch(sql, { terms: [term], excluded: [], filters }, start))) loosened.push(at);
  }
  return asTyped && loosened.length === 0 ? asTyped : read(loosened);
}

async function hasMatch(sql: Sql, wanted: Wanted, { text, lastText, titles }: Cursor): Promise<boolean> {
  const inText = await walk(sql, [textTier(wanted)], text, lastText, 1);
  return inText.length > 0 || (await walk(sql, [titleTier(wanted)], titles, NO_LAST, 1)).length > 0;
}

async function byTier(sql: Sql, wanted: Wanted, cursor: Cursor, limit: number): Promise<Matches> {
  // One match more than is shown tells whether there is a next page.
  const found = await walk(sql, titleTiers(wanted), cursor.titles, NO_LAST, limit + 1);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { matches: found.slice(0, limit), next: last ? formatCursor({ ...cursor, titles: last.next }) : null };
}

/**
 * Goes in rounds. Each takes a bounded number of matches, the likeliest first, and orders them by BM25F. So a common word
 * costs little more than a rare one, and paging still reaches every match.
 */
async function byScore(sql: Sql, wanted: Wanted, typed: string, start: Cursor, limit: number): Promise<Matches> {
  const { lastText, lastTitle } = start;
  const terms = await rateTerms(sql, wanted.terms, lastText);
  const rarestFirst = terms.toSorted((one, other) => other.idf - one.idf);
  const tiers = { text: textTiers({ ...wanted, terms: rarestFirst }, typed), titles: titleTiers(wanted) };
  const inText = { typed, last: lastText, matches: textTier(wanted).matches };
  const after = (round: Match[]): Place => round[ROUND - 1]?.next ?? END;
  const matches: Matches['matches'] = [];
  for (let cursor = start; cursor.text.tier < END.tier || cursor.titles.tier < END.tier;) {
    const texts = await walk(sql, tiers.text, cursor.text, lastText, ROUND);
    const titles = await walk(sql, tiers.titles, cursor.titles, lastTitle, ROUND);
    const scored = [...(await scoreTexts(sql, texts, terms)), ...(await scoreTitles(sql, titles, terms, inText))];
    const left = scored.sort(bestFirst).slice(cursor.shown);
    const room = limit - matches.length;
    matches.push(...left.slice(0, room));
    if (left.length > room) return { matches, terms, next: formatCursor({ ...cursor, shown: cursor.shown + room }) };
    cursor = { ...cursor, text: after(texts), titles: after(titles), shown: 0 };
  }
  return { matches, terms, next: null };
}
