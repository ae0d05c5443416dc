import { documentOf, type FirecrawlDocument } from '@crawlfleet/export';
import { isTrusted, startingSettings } from '@crawlfleet/client';
import { urlText } from '@crawlfleet/client/inputs';
import { formatCount, type Row, type Scraper } from '@crawlfleet/model';
import * as z from 'zod';
import { whenClientLeaves } from '../api/listing.ts';
import type { App, Context } from '../context.ts';
import { noPageOf, sendNoPage, type NoPage } from './errors.ts';
import { scrapeOptions, settingsOf, type ScrapeOptions } from './options.ts';
import { seedOf } from './seed.ts';

// Nothing of a scrape is stored, whatever `zeroDataRetention` says.
const body = scrapeOptions.extend({ url: urlText, zeroDataRetention: z.boolean().optional() });

/** A site's error page is a document too, which has its status in its metadata. */
const isDocument = ({ state, status, error }: Row): boolean =>
  state === 'done' || (status ?? 0) >= 400 || error?.startsWith('soft_404:') === true;

/** One scrape, under this server's guards and limits. `left` tells that the client has gone. */
export async function scrapeDocument(
  context: Context & { scraper: Scraper },
  url: string,
  options: ScrapeOptions,
  left: AbortSignal,
): Promise<{ row: Row; document: FirecrawlDocument } | NoPage> {
  const { scraper, scraperRenders = false } = context;
  const stop = new AbortController();
  const { signal } = stop;
  left.addEventListener('abort', () => stop.abort());
  const { urls } = seedOf(context, url);
  // As in Firecrawl, a site's 503 is reported and not waited out.
  const settings = {
    ...startingSettings(context),
    ...(await settingsOf(context, options, urls, scraperRenders)),
    retries: 0,
  };
  const timer = setTimeout(() => stop.abort(), options.timeout);
  try {
    const page = await scraper.scrape(url, settings, { trusted: isTrusted(context.access), signal });
    if (!isDocument(page.row)) return noPageOf(page.row);
    // The page without its actions is not the one that was asked for.
    const failedAction = page.notes.find(({ code }) => code === 'action_failed');
    if (failedAction) return { problem: failedAction };
    return { row: page.row, document: await documentOf({ ...page, sourceUrl: url }, options, settings, signal) };
  } catch (error) {
    if (!signal.aborted) throw error;
    const message = `The page was not read within the timeout of ${formatCount(options.timeout)} ms.`;
    return { problem: { code: 'scrape_timeout', message } };
  } finally {
    clearTimeout(timer);
  }
}

export function addScrapeRoute(app: App, context: Context): void {
  const { scraper } = context;
  if (!scraper) return;
  app.post('/v2/scrape', { schema: { body } }, async ({ body: { url, ...options } }, reply) => {
    const answer = await scrapeDocument({ ...context, scraper }, url, options, whenClientLeaves(reply));
    return 'problem' in answer ? sendNoPage(reply, answer) : { success: true, data: answer.document };
  });
}
