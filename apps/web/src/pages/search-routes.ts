import { countResults, crawlNames, search } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { codeOf, parseHost, UsageError } from '@crawlfleet/model';
import * as z from 'zod';
import { queryText } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { failureOf, plainFailureOf } from '../failures.ts';
import { sendPage } from './layout.ts';
import { damagedLink, pagingQuery, placeOf } from './paging.ts';
import { DEFAULT_PAGE_SIZE, PAGE_SIZES, searchView, type Found, type SearchQuery } from './search-view.ts';

const searching = z.object({
  q: queryText.default(''),
  crawl: shortText.default(''),
  host: shortText.default(''),
  limit: z.enum(PAGE_SIZES).default(DEFAULT_PAGE_SIZE),
  after: pagingQuery.after,
});

/** What a refused form is filled with again. */
const typed = z.object({
  q: z.string().catch(''),
  crawl: z.string().catch(''),
  host: z.string().catch(''),
  limit: z.enum(PAGE_SIZES).catch(DEFAULT_PAGE_SIZE),
  after: z.string().catch(''),
});

async function find(context: Context, query: SearchQuery): Promise<Found> {
  const { q, crawl } = query;
  // Parsed apart, so that a bad host from here on is that of a `site:` term.
  const host = query.host.trim() && parseHost(query.host);
  try {
    const found = await search(context, q, { crawl, host, limit: Number(query.limit), cursor: placeOf(query).cursor });
    if (found.next === null || found.isCutShort) return found;
    const { count, hasMore, isCutShort } = await countResults(context, q, { crawl, host });
    return { ...found, total: count, isTotalExact: !hasMore && !isCutShort };
  } catch (error) {
    if (codeOf(error) === 'bad_host')
      throw new UsageError('bad_host', 'After `site:`, write a name such as example.org, or an IP address.', 'query');
    if (codeOf(error) === 'bad_cursor') throw damagedLink();
    if (codeOf(error) === 'no_such_crawl')
      throw new UsageError('no_such_crawl', `There is none named ${crawl}. Choose another.`, 'crawl');
    throw error;
  }
}

export function addSearchPage(app: App, context: Context): void {
  app.get('/search', { schema: { querystring: searching }, attachValidation: true }, async (request, reply) => {
    const query = typed.parse(request.query);
    const crawls = await crawlNames(context);
    try {
      if (request.validationError) throw request.validationError;
      return sendPage(reply, context, searchView(query, crawls, await find(context, query)));
    } catch (error) {
      const { status } = failureOf(error);
      if (status >= 500) throw error;
      return sendPage(reply.code(status), context, searchView(query, crawls, plainFailureOf(error)));
    }
  });
}
