// The operations that change a crawl, each with the one result that the command, the library, the API and the forms give.
import type { Crawl } from '@crawlfleet/database';
import type { Settings } from '@crawlfleet/model';
import type { Context } from './context.ts';
import { reloadCrawl } from './crawls.ts';
import { heldBackWarnings } from './held-back.ts';
import { cancelCrawl, pauseCrawl, resumeCrawl } from './lifecycle.ts';
import { startRecrawl } from './recrawl.ts';
import { startReparse } from './reparse.ts';
import { retryCrawl } from './retry.ts';
import { addSeeds, type Seeds } from './seeds.ts';
import { changeSettings } from './settings.ts';
import { crawlReport, type CrawlReport } from './status.ts';
import { redeliver } from './webhooks.ts';

/** By the name of the command. */
export const operations = {
  pause: pauseCrawl,
  resume: resumeCrawl,
  cancel: cancelCrawl,
  retry: retryCrawl,
  redeliver,
  recrawl: startRecrawl,
  reparse: startReparse,
  add: async (context: Context, crawl: Crawl, seeds: Seeds) => ({
    added: await addSeeds(context, crawl, seeds),
    warnings: await heldBackWarnings(context, crawl, 'seeds'),
  }),
  set: async (context: Context, crawl: Crawl, settings: Partial<Settings>) => ({
    changed: await changeSettings(context, crawl, settings),
  }),
};

/** What a program gets: the crawl's status after the operation, with that operation's result. */
export async function reportAfter<Result>(
  context: Context,
  crawl: Crawl,
  operation: Promise<Result>,
): Promise<CrawlReport & Result> {
  const result = await operation;
  return { ...(await crawlReport(context, await reloadCrawl(context, crawl))), ...result };
}
