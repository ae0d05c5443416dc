import { crawlById, deletedError, findCrawl as findStoredCrawl, requireCrawl, type Crawl } from '@crawlfleet/database';
import { CrawlfleetError, isTrouble, reasonPhrase } from '@crawlfleet/model';
import { obstaclesOf } from '@crawlfleet/queries';
import type { Context } from './context.ts';

/** Throws `no_such_crawl`. Operations take the result, so that all steps of one command act on the same crawl. */
export function getCrawl({ database }: Context, name: string): Promise<Crawl> {
  return requireCrawl(database, name);
}

export function findCrawl({ database }: Context, name: string): Promise<Crawl | undefined> {
  return findStoredCrawl(database, name);
}

/** For a ban, which holds for all crawls if it names none. */
export async function crawlOrAll(context: Context, name: string | undefined): Promise<Crawl | null> {
  return name === undefined ? null : getCrawl(context, name);
}

/** The crawl as it is now. Throws if it has been deleted, even if another has taken its name. */
export async function reloadCrawl({ database }: Context, crawl: Crawl): Promise<Crawl> {
  const now = await crawlById(database, crawl.id);
  if (now) return now;
  throw deletedError(crawl);
}

export function hasEnded({ state }: Crawl): boolean {
  return state === 'finished' || state === 'cancelled';
}

/** Whether it has ended, or has paused by itself. */
export function isOver(crawl: Crawl): boolean {
  return hasEnded(crawl) || crawl.reason !== null;
}

/** For a caller that has waited for the crawl, and must not take its pause for its end. */
export async function throwIfTroubled({ database }: Context, { id, name, state, reason }: Crawl): Promise<void> {
  if (state !== 'paused' || !isTrouble(reason)) return;
  const paused = `The crawl ${name} paused ${reasonPhrase(reason)}, and its URLs stay queued`;
  if (reason === 'proxiesDead') throw new CrawlfleetError('proxies_dead', `${paused}; run it again once one works.`);
  if (reason === 'siteAway') throw new CrawlfleetError('site_away', `${paused}; run it again to go on.`);
  const cause = (await obstaclesOf(database, id)).setAside.find(({ code }) => code === 'signed_out')?.sentence ?? '';
  throw new CrawlfleetError('signed_out', `${paused}; run it again with new credentials to go on. ${cause}`.trimEnd());
}
