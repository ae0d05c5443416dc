import type { Sql } from '@crawlfleet/database';
import { parseQuery, respell, type Language, type Query, type Term } from '@crawlfleet/search';
import { scoreTiers, withCompletedTexts, withCompletedTitles } from './completion.ts';
import { firstCursor, formatCursor, NO_LAST, parseCursor, TITLES_ONLY, type Cursor } from './cursor.ts';
import { bestFirst, rateTerms, scoreTexts, scoreTitles } from './rank.ts';
import { chooseReadings, readingOf } from './readings.ts';
import { filtersOf, textTier, textTiers, titleTiers, type Wanted } from './tiers.ts';
import { END, PLAN_FOR_WINDOWS, walkText, walkTitles } from './walk.ts';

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
  /** `terms` are what a page was found by, if text was searched. */
  matches: { crawlId: number; urlId: number; terms?: Term[] }[];
  next: string | null;
  /** Only of text: it stopped before it had checked enough pages. */
  isCutShort?: boolean;
  /** Only of titles: some match needed no word to be completed. */
  hasWholeWords?: boolean;
}

interface Found extends Matches {
  query: Query;
  correctedQuery: string | null;
}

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
export async function findMatches(sql: Sql, { query: typed, crawlId, host, limit, cursor }: Search): Promise<Found> {
  const languages = (await sql.query<{ language: Language }>(INDEXED_LANGUAGES)).map(({ language }) => language);
  const query = parseQuery(typed, languages);
  const hasTerms = query.terms.length > 0;
  const start = cursor ? parseCursor(cursor) : hasTerms ? await firstCursor(sql, crawlId) : TITLES_ONLY;
  const filters = filtersOf(query, crawlId, host);
  if (!hasTerms && query.sites.length === 0) return { matches: [], next: null, query, correctedQuery: null };
  await sql.query(PLAN_FOR_WINDOWS);

  const read = async (readings: number[]): Promise<Found> => {
    const parts = query.terms.map((term, at) => ({
      typed: term.text,
      ...readingOf(term, readings[at] ?? 0, languages),
    }));
    const corrections = new Map(parts.flatMap((each) => (each.correction ? [[each.typed, each.correction]] : [])));
    const wanted = { terms: parts.flatMap(({ terms }) => terms), excluded: query.excluded, filters };
    const words = parts.map((each) => each.correction ?? each.typed).join(' ');
    const found = await (hasTerms && start.lastText > 0
      ? byScore(sql, wanted, words, { ...start, readings }, limit)
      : byTier(sql, wanted, { ...start, readings }, limit));
    return { ...found, query, correctedQuery: corrections.size > 0 ? respell(typed, corrections) : null };
  };
  if (cursor) return read(start.readings);
  // Asking for each term costs less than a search in text, but about as much as one in titles.
  const asTyped = start.lastText > 0 ? undefined : await read([]);
  if (asTyped?.hasWholeWords) return asTyped;
  const crawlFilters = filtersOf({ ...query, sites: [], excludedSites: [] }, crawlId);
  const readings = await chooseReadings(sql, query, { languages, filters, crawlFilters, start });
  return asTyped && !readings.some(Boolean) ? asTyped : read(readings);
}

async function byTier(sql: Sql, wanted: Wanted, cursor: Cursor, limit: number): Promise<Matches> {
  const tiers = withCompletedTitles(titleTiers(wanted), wanted);
  // One match more than is shown tells whether there is a next page.
  const found = await walkTitles(sql, tiers.all, cursor.titles, NO_LAST, limit + 1);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    matches: found.slice(0, limit),
    next: last ? formatCursor({ ...cursor, titles: last.next }) : null,
    hasWholeWords: found.some(({ next }) => next.tier !== tiers.completed),
  };
}

/**
 * Goes in rounds. Each takes a bounded number of matches, the likeliest first, and orders them by BM25F. So a common word
 * costs little more than a rare one, and paging still reaches every match.
 */
async function byScore(sql: Sql, wanted: Wanted, typed: string, start: Cursor, limit: number): Promise<Matches> {
  const { lastText, lastTitle } = start;
  const terms = await rateTerms(sql, wanted.terms, lastText);
  const rarestFirst = { ...wanted, terms: terms.toSorted((one, other) => other.idf - one.idf) };
  const tiers = {
    text: withCompletedTexts(textTiers(rarestFirst, typed), rarestFirst),
    titles: withCompletedTitles(titleTiers(wanted), wanted),
  };
  const inText = { typed, last: lastText, matches: textTier(wanted).matches };
  const matches: Matches['matches'] = [];
  for (let cursor = start; cursor.text.tier < END.tier || cursor.titles.tier < END.tier;) {
    const texts = await walkText(sql, tiers.text.all, cursor.text, lastText, ROUND);
    const titles = await walkTitles(sql, tiers.titles.all, cursor.titles, lastTitle, ROUND);
    const scored = [
      ...(await scoreTiers(texts.matches, tiers.text, terms, (some, read) => scoreTexts(sql, some, read))),
      ...(await scoreTiers(titles, tiers.titles, terms, (some, read) => scoreTitles(sql, some, read, inText))),
    ];
    const left = scored.sort(bestFirst).slice(cursor.shown);
    const room = limit - matches.length;
    matches.push(...left.slice(0, room));
    if (left.length > room) return { matches, next: formatCursor({ ...cursor, shown: cursor.shown + room }) };
    cursor = { ...cursor, text: texts.next, titles: titles[ROUND - 1]?.next ?? END, shown: 0 };
    if (texts.isCutShort) return { matches, next: formatCursor(cursor), isCutShort: true };
  }
  return { matches, next: null };
}
