import { crawlDocuments, crawlItems, crawlProgress, crawlScreenshots } from '@crawlfleet/client';
import * as z from 'zod';
import type { App, Context } from '../../context.ts';
import { sendPage } from '../layout.ts';
import { PAGE_SIZE, pagingQuery, placeOf } from '../paging.ts';
import { documentsView } from './documents-view.ts';
import { itemsView } from './items-view.ts';
import { screenshotsView } from './screenshots-view.ts';

/** A picture may be 16,000 pixels high, and the browser decodes all of it. */
const PICTURES_IN_PAGE = 12;

export function addResultPages(app: App, context: Context): void {
  const listed = { schema: { querystring: z.strictObject(pagingQuery) } };

  app.get('/crawls/:name/items', listed, async ({ crawl, query }, reply) => {
    const page = await crawlItems(context, crawl, { after: placeOf(query).cursor, limit: PAGE_SIZE, count: true });
    return sendPage(reply, context, itemsView(crawl, await crawlProgress(context, crawl), query, page));
  });

  app.get('/crawls/:name/documents', listed, async ({ crawl, query }, reply) => {
    const page = await crawlDocuments(context, crawl, { after: placeOf(query).cursor, limit: PAGE_SIZE, count: true });
    return sendPage(reply, context, documentsView(crawl, query, page));
  });

  app.get('/crawls/:name/screenshots', listed, async ({ crawl, query }, reply) => {
    const page = await crawlScreenshots(context, crawl, {
      after: placeOf(query).cursor,
      limit: PICTURES_IN_PAGE,
      count: true,
    });
    return sendPage(reply, context, screenshotsView(await crawlProgress(context, crawl), query, page));
  });
}
