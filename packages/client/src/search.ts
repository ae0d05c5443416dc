import { countPages, searchPages, type ResultCount, type SearchResults } from '@crawlfleet/search-index';
import type { Context } from './context.ts';
import { getCrawl } from './crawls.ts';

export const DEFAULT_SEARCH_LIMIT = 20;

/** A common word matches most pages, so a whole count would cost far more than the search. */
const MAX_RESULTS_COUNTED = 1000;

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
  const { limit = DEFAULT_SEARCH_LIMIT, cursor } = options;
  return searchPages(context.database, { query, ...(await filtersOf(context, options)), limit, cursor });
}

export async function countResults(
  context: Context,
  query: string,
  filters: Pick<SearchOptions, 'crawl' | 'host'> = {},
): Promise<ResultCount> {
  return countPages(context.database, { query, ...(await filtersOf(context, filters)), limit: MAX_RESULTS_COUNTED });
}

/** The filters as the index takes them. */
async function filtersOf(
  context: Context,
  { crawl, host }: SearchOptions,
): Promise<{ crawlId?: number; host?: string }> {
  const crawlId = crawl ? (await getCrawl(context, crawl)).id : undefined;
  return { crawlId, host: host?.trim() };
}
