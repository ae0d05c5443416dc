import { UsageError } from '@crawlfleet/model';
import { finishBulkTasks, insertSeeds, type Crawl } from '@crawlfleet/store';
import { AutomaticName, parseSeed, resolveUrl, withoutPassword } from '@crawlfleet/url';
import { authorizeSeed, type Access } from './access.ts';
import { changeCrawl, refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';

const CHUNK = 2000;

/** Seeds that have been checked, in their normal form. */
export interface Seeds {
  urls: Iterable<string> | AsyncIterable<string>;
  /** The name that they give a crawl. Undefined when there are none. */
  name: string | undefined;
}

/** Checks every seed, so that one which is unusable is refused before any is stored. */
export function parseSeeds(access: Access, typed: readonly string[]): Seeds & { urls: string[] } {
  const name = new AutomaticName();
  const urls = typed.map((text, index) => {
    const url = parseSeed(text);
    if (typeof url !== 'string') {
      const shown = JSON.stringify(withoutPassword(text).slice(0, 200));
      throw new UsageError(url.code, `Seed ${index + 1}, ${shown}, is not usable. ${url.message}`, 'seeds');
    }
    authorizeSeed(access, url, index + 1);
    name.add(url);
    return url;
  });
  return { urls, name: urls.length > 0 ? name.toString() : undefined };
}

export function noSeedsError(): UsageError {
  return new UsageError('no_seeds', 'Give at least one URL.', 'seeds');
}

/** Says how many were not seeds already. A finished crawl that gains work runs again. */
export async function addSeeds(context: Context, crawl: Crawl, { urls, name }: Seeds): Promise<number> {
  if (name === undefined) throw noSeedsError();
  let added = 0;
  const chunk: string[] = [];
  for await (const url of urls) {
    if (chunk.push(url) === CHUNK) added += await addChunk(context, crawl, chunk.splice(0));
  }
  if (chunk.length > 0) added += await addChunk(context, crawl, chunk);
  await finishBulkTasks(context.database, crawl.id);
  return added;
}

function addChunk(context: Context, crawl: Crawl, seeds: string[]): Promise<number> {
  return changeCrawl(context, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    const { settings } = transaction.crawl;
    const urls = seeds.map((seed) => {
      const stripped = settings.stripParam.length > 0 ? resolveUrl(seed, undefined, settings) : seed;
      return typeof stripped === 'string' ? stripped : seed;
    });
    return insertSeeds(transaction, urls, context.access !== 'public');
  });
}
