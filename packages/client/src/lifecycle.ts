import { deleteSegments } from '@crawlfleet/archive';
import { halfDeletedCrawls, type Crawl } from '@crawlfleet/database';
import {
  deleteCrawl,
  forgetTrouble,
  reopen,
  setCrawlState,
  storeStateEvent,
  type CrawlTransaction,
} from '@crawlfleet/frontier';
import type { CrawlState } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { changeCrawl, wrongState } from './change-crawl.ts';
import type { Context } from './context.ts';
import { findCrawl, getCrawl, hasEnded } from './crawls.ts';

async function moveTo(transaction: CrawlTransaction, state: CrawlState): Promise<void> {
  const { crawl } = transaction;
  if (crawl.state === state) return;
  if (hasEnded(crawl)) {
    const what = state === 'running' ? 'resumed; `recrawl` visits its pages again' : state;
    throw wrongState(crawl, `it cannot be ${what}`);
  }
  await setCrawlState(transaction, state);
  if (state === 'paused') await storeStateEvent(transaction.sql, crawl);
}

export function pauseCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, (transaction) => moveTo(transaction, 'paused'));
}

export function cancelCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, (transaction) => moveTo(transaction, 'cancelled'));
}

export function resumeCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, async (transaction) => {
    const { state, reason, settings } = transaction.crawl;
    const { storedBytes = 0 } = (await readCounters(transaction.sql, crawl.id)).total;
    if (state === 'paused' && storedBytes >= (settings.maxStorage ?? Infinity)) {
      throw wrongState(transaction.crawl, 'raise its --max-storage first: its stored bytes have reached that limit');
    }
    await forgetTrouble(transaction.sql, crawl.id, null);
    if (state === 'finished' && reason === 'siteAway') await reopen(transaction);
    else await moveTo(transaction, 'running');
  });
}

/** The crawl of this name, or else one whose `delete` was cut off. */
export async function crawlToDelete(context: Context, name: string): Promise<Pick<Crawl, 'id' | 'name'>> {
  const cutOff = (await halfDeletedCrawls(context.database)).find((each) => each.name === name);
  return (await findCrawl(context, name)) ?? cutOff ?? getCrawl(context, name);
}

/** Deletes its rows and its stored bytes. Returns how many segments stay in the archive, as another database's. */
export async function removeCrawl({ database, archives, log }: Context, crawl: Pick<Crawl, 'id'>): Promise<number> {
  let left = 0;
  await deleteCrawl(database, crawl, async (segments) => (left += await deleteSegments(archives, segments, log)));
  return left;
}
