import { urlText } from '@crawlfleet/client/inputs';
import { maskTypedUrl } from '@crawlfleet/url';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { statusOf } from '../firecrawl/errors.ts';
import { scrapeOptions } from '../firecrawl/options.ts';
import { scrapeDocument } from '../firecrawl/scrape.ts';
import { whenClientLeaves } from '../api/listing.ts';
import { sendPage } from './layout.ts';
import { refusalOf } from './refusal.ts';
import { scrapeView } from './scrape-view.ts';

/** Its app must take forms. Only a POST scrapes, since another site's link could make a GET. */
export function addScrapePage(app: App, context: Context): void {
  const { scraper } = context;
  if (!scraper) return;
  app.get('/scrape', { schema: { querystring: z.strictObject({}) } }, (_request, reply) =>
    sendPage(reply, context, scrapeView()),
  );

  const body = z.strictObject({ url: urlText, whole: z.stringbool().default(false) });
  app.post('/scrape', { schema: { body } }, async ({ body: { url, whole } }, reply) => {
    const form = { url: url.includes('@') ? maskTypedUrl(url) : url, isWhole: whole };
    const options = scrapeOptions.parse({ formats: ['markdown', 'links'], onlyMainContent: !whole });
    try {
      const answer = await scrapeDocument({ ...context, scraper }, url, options, whenClientLeaves(reply));
      if ('problem' in answer) reply.code(statusOf(answer));
      return sendPage(reply, context, scrapeView(form, answer));
    } catch (error) {
      const { status, message } = refusalOf(error, {});
      return sendPage(reply.code(status), context, scrapeView(form, { problem: { message } }));
    }
  });
}
