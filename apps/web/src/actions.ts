// What the API and the dashboard's forms both do.
import { isIP } from 'node:net';
import { deleteSegments } from '@crawlfleet/archive';
import { settingReachingPrivate, UsageError, type Settings } from '@crawlfleet/model';
import { checkExtract } from '@crawlfleet/content';
import {
  addSeeds,
  cancelCrawl,
  createCrawl,
  deleteCrawl,
  pauseCrawl,
  resumeCrawl,
  type Crawl,
} from '@crawlfleet/store';
import { AutomaticName, hostOf, isPrivateAddress, parseSeed } from '@crawlfleet/url';
import type { Context } from './context.ts';

export const MOVES = { pause: pauseCrawl, resume: resumeCrawl, cancel: cancelCrawl };

const NEEDS_FLAG = 'Private addresses need `serve --allow-private`.';

export async function checkedSettings(
  { allowPrivate }: Context,
  settings: Partial<Settings>,
): Promise<Partial<Settings>> {
  const field = settingReachingPrivate(settings);
  if (field && !allowPrivate) throw new UsageError('private_address', NEEDS_FLAG, field);
  await checkExtract(settings.extract ?? []);
  return settings;
}

/** A name that resolves to a private address is refused later, by the fetcher. */
function checkedSeeds({ allowPrivate }: Context, typed: string[]): string[] {
  const urls = typed.flatMap((text, index) => {
    if (/^\s*(?:#|$)/.test(text)) return [];
    const url = parseSeed(text);
    if (typeof url !== 'string')
      throw new UsageError(url.code, `Seed ${index + 1} is not usable. ${url.message}`, 'seeds');
    const host = hostOf(url).replace(/^\[|\]$/g, '');
    const isPrivate = isIP(host) ? isPrivateAddress(host) : /(?:^|\.)localhost\.?$/.test(host);
    if (isPrivate && !allowPrivate)
      throw new UsageError('private_address', `Seed ${index + 1} is private. ${NEEDS_FLAG}`, 'seeds');
    return url;
  });
  if (urls.length === 0) throw new UsageError('no_seeds', 'Give at least one URL.', 'seeds');
  return urls;
}

export async function startCrawl(
  context: Context,
  given: string | undefined,
  seeds: string[],
  settings: Partial<Settings>,
): Promise<Crawl> {
  const urls = checkedSeeds(context, seeds);
  const automatic = new AutomaticName();
  for (const url of given === undefined ? urls : []) automatic.add(url);
  const name = given ?? automatic.toString();
  const all = { allowPrivate: context.allowPrivate, ...(await checkedSettings(context, settings)) };
  const crawl = await createCrawl(context.database, name, all);
  if (!crawl) throw new UsageError('name_taken', `There is a crawl named ${name} already.`, 'name');
  await seedCrawl(context, crawl, urls);
  return crawl;
}

export async function seedCrawl(context: Context, crawl: Crawl, seeds: string[]): Promise<number> {
  const added = await addSeeds(context.database, crawl, checkedSeeds(context, seeds), {
    trusted: context.allowPrivate,
  });
  context.queues.wake();
  return added;
}

export function removeCrawl({ database, archives }: Context, crawl: Crawl): Promise<void> {
  return deleteCrawl(database, crawl, (segments) => deleteSegments(archives, segments));
}
