import { getCrawl, logNotes, queryLinks } from '@crawlfleet/client';
import { parseListingOptions } from '@crawlfleet/export';
import { LINK_COLUMNS } from '@crawlfleet/model';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { listingQuery, sendListing } from './listing.ts';
import { documented, named, urlText } from './schemas.ts';

export function addLinkRoutes(app: App, context: Context): void {
  const querystring = z.strictObject({
    to: urlText.optional().describe('Only the links to this URL'),
    from: urlText.optional().describe('Only the links that this page holds'),
    ...listingQuery,
  });
  app.get(
    '/api/crawls/:name/links',
    { schema: { ...documented('As the command links', z.unknown()), params: named, querystring } },
    async ({ params, query }, reply) => {
      const options = parseListingOptions(query, LINK_COLUMNS, 'jsonl');
      const crawl = await getCrawl(context, params.name);
      const links = await queryLinks(context, crawl, query);
      if (links.buildsIndex) void reply.header('crawlfleet-link-index', 'building');
      const onNote = logNotes(context.log, crawl.name);
      return sendListing(reply, `${crawl.name}-links`, options, (signal) => links.read({ ...options, signal, onNote }));
    },
  );
}
