import type { Database, Sql } from '@crawlfleet/database';
import { UsageError, type Row } from '@crawlfleet/model';
import { rowsById } from '@crawlfleet/queries';
import { NO_SNIPPET, parseQuery, readablePageUrl, type Snippet, type Term } from '@crawlfleet/search';
import { indexedLanguages } from './languages.ts';
import { snippetsOf } from './snippets.ts';
import { firstTextCursor, parseTextCursor } from './text-cursor.ts';
import { textMatches } from './text-matches.ts';
import { titleMatches, type TitleMatches, type TitleSearch } from './title-matches.ts';

export const MAX_SEARCH_LIMIT = 100_000;

export interface Search {
  query: string;
  crawlId?: number;
  /** As a person types it. */
  host?: string;
  limit: number;
  /** The `next` of the results before. */
  cursor?: string;
}

export interface SearchResults {
  results: (Row & { crawl: string; readableUrl: string } & Snippet)[];
  next: string | null;
}

/** The best matches first. Identical pages show once. */
export async function searchPages(database: Database, search: Search): Promise<SearchResults> {
  const { limit } = search;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_SEARCH_LIMIT) {
    throw new UsageError('bad_limit', 'The limit is a whole number from 1 to 100,000.', 'limit');
  }
  const languages = await indexedLanguages(database);
  const query = parseQuery(search.query, languages);

  return database.transaction(async (sql) => {
    const { matches, next, terms } = await matchesOf(sql, { ...search, query, languages });
    // The pages of a crawl that is still being copied here have no crawl yet.
    const rows = (await rowsById(sql, matches)).filter(({ crawl }) => crawl !== null);
    const snippets = terms ? await snippetsOf(sql, rows, terms) : [];
    const results = rows.map(({ row, crawl }, at) => ({
      ...row,
      crawl,
      readableUrl: readablePageUrl(row),
      ...(snippets[at] ?? NO_SNIPPET),
    }));
    return { results, next };
  });
}

export interface ResultCount {
  count: number;
  /** Counting stopped at the limit, and there are more. */
  hasMore: boolean;
}

/** How many results `searchPages` would give, without reading their rows. */
export async function countPages(database: Database, search: Omit<Search, 'cursor'>): Promise<ResultCount> {
  const languages = await indexedLanguages(database);
  const query = parseQuery(search.query, languages);
  const { matches, next } = await database.transaction((sql) => matchesOf(sql, { ...search, query, languages }));
  return { count: matches.length, hasMore: next !== null };
}

/** It has `terms` if text was searched. */
async function matchesOf(sql: Sql, search: TitleSearch): Promise<TitleMatches & { terms?: Term[] }> {
  const start = search.cursor ? parseTextCursor(search.cursor) : await firstTextCursor(sql, search.crawlId);
  return start && search.query.terms.length > 0 ? textMatches(sql, search, start) : titleMatches(sql, search);
}
