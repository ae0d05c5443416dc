import { crawlDocuments, crawlItems, crawlScreenshots, pageScreenshot } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { SCREENSHOT_TYPE } from '@crawlfleet/model';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { aboutUrl, anyObject, count, documented, row } from './schemas.ts';

function listed(summary: string, entry: z.ZodType, most: number) {
  const querystring = z.strictObject({ after: shortText.optional(), limit: count(1, most, most / 10) });
  const next = z.string().nullable().describe('The next `after`');
  return documented(summary, { querystring }, z.object({ results: z.array(entry), next }));
}

export function addResultListRoutes(app: App, context: Context): void {
  const items = listed('The lines of `export --items`, a page at a time', anyObject, 1000);
  app.get('/api/crawls/:name/items', items, ({ crawl, query }) => crawlItems(context, crawl, query));

  const documents = listed('The rows of PDFs and other documents, read or skipped', row, 1000);
  app.get('/api/crawls/:name/documents', documents, ({ crawl, query }) => crawlDocuments(context, crawl, query));

  const rendered = listed('The rendered pages, with their clicks and whether each has a screenshot', anyObject, 100);
  app.get('/api/crawls/:name/screenshots', rendered, ({ crawl, query }) => crawlScreenshots(context, crawl, query));

  // Our own browser drew it, so unlike stored bytes it is safe to show in a page.
  const picture = documented("A page's screenshot, as a JPEG", { querystring: aboutUrl.strict() }, z.unknown());
  app.get('/api/crawls/:name/screenshot', picture, async ({ crawl, query }, reply) => {
    const bytes = await pageScreenshot(context, crawl, query.url);
    return reply.type(SCREENSHOT_TYPE).send(Buffer.from(bytes));
  });
}
