import { searchPages, upgradeSearchEntries, type SearchResults } from '@crawlfleet/store';
import type { Context } from './context.ts';
import { getCrawl } from './crawls.ts';

export const DEFAULT_SEARCH_LIMIT = 20;

export interface SearchOptions {
  /** Only in the crawl of this name. */
  crawl?: string;
  /** Only on this host. */
  host?: string;
  /** The most results: 20 unless given, and 100,000 at most. */
  limit?: number;
  /** The `next` of the results before. */
  cursor?: string;
}

export async function search(context: Context, query: string, options: SearchOptions = {}): Promise<SearchResults> {
  const { crawl, host, limit = DEFAULT_SEARCH_LIMIT, cursor } = options;
  const crawlId = crawl ? (await getCrawl(context, crawl)).id : undefined;
  await upgradeSearchEntries(context.database, context.log);
  return searchPages(context.database, { query, crawlId, host: host?.trim(), limit, cursor });
}
