import type { Database } from '@crawlfleet/database';
import { UsageError, type Row } from '@crawlfleet/model';
import { rowsById } from '@crawlfleet/queries';
import { NO_SNIPPET, readablePageUrl, type Snippet } from '@crawlfleet/search';
import { findMatches, type Search } from './find-matches.ts';
import { hintFor } from './hints.ts';
import { snippetsOf } from './snippets.ts';

const MAX_SEARCH_LIMIT = 100_000;

export interface SearchResults {
  results: (Row & { crawl: string; readableUrl: string } & Snippet)[];
  next: string | null;
  /** The search stopped before it had checked enough pages, as for a rare phrase of common words. It goes on from `next`. */
  isCutShort: boolean;
  /** The query that these results are for, if a word was in no page and its spelling was corrected. */
  correctedQuery: string | null;
  /** For people: why there are no results, or what of the query could not be searched for. */
  hint: string | null;
}

/** The best matches first. Identical pages show once. */
export async function searchPages(database: Database, search: Search): Promise<SearchResults> {
  const { limit } = search;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_SEARCH_LIMIT) {
    throw new UsageError('bad_limit', 'The limit is a whole number from 1 to 100,000.', 'limit');
  }

  return database.transaction(async (sql) => {
    const { matches, next, query, correctedQuery, isCutShort = false } = await findMatches(sql, search);
    // The pages of a crawl that is still being copied here have no crawl yet.
    const rows = (await rowsById(sql, matches)).filter(({ crawl }) => crawl !== null);
    const snippets = await snippetsOf(sql, rows, matches);
    const results = rows.map(({ row, crawl }, at) => ({
      ...row,
      crawl,
      readableUrl: readablePageUrl(row),
      ...(snippets[at] ?? NO_SNIPPET),
    }));
    const hint = await hintFor(sql, query, results.length === 0 && !search.cursor && !isCutShort, search.crawlId);
    return { results, next, isCutShort, correctedQuery, hint };
  });
}

export interface ResultCount {
  count: number;
  /** Counting stopped at the limit, and there are more. */
  hasMore: boolean;
  /** Counting stopped early, and there may be more. */
  isCutShort?: boolean;
}

/** How many results `searchPages` would give, without reading their rows. */
export async function countPages(database: Database, search: Omit<Search, 'cursor'>): Promise<ResultCount> {
  const { matches, next, isCutShort } = await database.transaction((sql) => findMatches(sql, search));
  return { count: matches.length, hasMore: next !== null && !isCutShort, isCutShort };
}
