import type { Crawl } from '@crawlfleet/database';
import { counted, flagOf, type StopReason } from '@crawlfleet/model';
import { heldBackUrls } from '@crawlfleet/queries';
import type { Context } from './context.ts';
import { reloadCrawl } from './crawls.ts';

/** The limits that keep some of the crawl's seeds from being fetched. */
export async function limitsOnSeeds(context: Context, crawl: Crawl): Promise<StopReason[]> {
  const held = await heldBackUrls(context.database, await reloadCrawl(context, crawl), 'seeds');
  return held.map(({ setting }) => setting).filter((setting) => setting !== 'exclude');
}

/** For after `add` or `retry`: a sentence for each setting that keeps some of those URLs from being fetched. */
export async function heldBackWarnings(context: Context, crawl: Crawl, among: 'seeds' | 'retries'): Promise<string[]> {
  const held = await heldBackUrls(context.database, await reloadCrawl(context, crawl), among);
  return held.map(({ setting, urls }) => {
    const what = counted(urls, among === 'seeds' ? 'seed' : 'failed URL');
    return setting === 'exclude'
      ? `${what} will not be fetched, because of --exclude; \`set\` changes that.`
      : `${what} will not be fetched until ${flagOf(setting)} is raised: the crawl has reached that limit.`;
  });
}
