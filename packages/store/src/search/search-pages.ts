import { parseHost, UsageError, type Row } from '@crawlfleet/model';
import { termsOf } from '@crawlfleet/search';
import { readableUrl } from '@crawlfleet/url';
import type { Database } from '../database/database.ts';
import { rowsById } from '../rows.ts';
import { findMatches, type Match } from './find-matches.ts';
import { crawlLexeme, hostLexeme } from './lexemes.ts';
import { tiersOf } from './tiers.ts';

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
  results: (Row & { crawl: string; readableUrl: string })[];
  next: string | null;
}

/** Title matches first, and among equals the page that was read first. Identical pages show once. */
export async function searchPages(database: Database, search: Search): Promise<SearchResults> {
  const { crawlId, host, limit } = search;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_SEARCH_LIMIT) {
    throw new UsageError('bad_limit', 'The limit is a whole number from 1 to 100,000.', 'limit');
  }
  const terms = termsOf(search.query);
  const start = parseCursor(search.cursor || '0-0');
  const filters = [crawlId === undefined ? [] : crawlLexeme(crawlId), host ? hostLexeme(parseHost(host)) : []].flat();
  if (terms.length === 0) return { results: [], next: null };

  return database.transaction(async (sql) => {
    // One match more than is shown tells whether there is a next page.
    const matches: (Match & { rank: number })[] = [];
    for (const [rank, tier] of tiersOf(terms, filters).entries()) {
      if (rank < start.rank || matches.length > limit) continue;
      const found = await findMatches(sql, tier, rank === start.rank ? start.position : 0, limit + 1 - matches.length);
      for (const match of found) matches.push({ ...match, rank });
    }
    const last = matches.length > limit ? matches[limit - 1] : undefined;
    const keys = matches.slice(0, limit).map((match) => ({ crawlId: match.crawlId, urlId: match.urlId }));
    // The pages of a crawl that is still being copied here have no crawl yet.
    const rows = (await rowsById(sql, keys)).filter(({ crawl }) => crawl !== null);
    return {
      results: rows.map(({ row, crawl }) => ({ ...row, crawl, readableUrl: readableUrl(row.url) })),
      next: last ? `${last.rank}-${last.position}` : null,
    };
  });
}

function parseCursor(cursor: string): { rank: number; position: number } {
  const parts = /^([01])-(\d{1,15})$/.exec(cursor);
  if (parts) return { rank: Number(parts[1]), position: Number(parts[2]) };
  throw new UsageError('bad_cursor', 'The cursor is not the "next" value of an earlier search.', 'cursor');
}
