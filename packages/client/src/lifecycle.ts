import { deleteSegments } from '@crawlfleet/archive';
import type { CrawlState } from '@crawlfleet/model';
import {
  deleteCrawl,
  readCounters,
  reopen,
  setCrawlState,
  type Crawl,
  type CrawlTransaction,
  type Sql,
} from '@crawlfleet/store';
import { changeCrawl, wrongState } from './change-crawl.ts';
import type { Context } from './context.ts';
import { hasEnded } from './crawls.ts';

async function moveTo(transaction: CrawlTransaction, state: CrawlState): Promise<void> {
  const { crawl } = transaction;
  if (crawl.state === state) return;
  if (hasEnded(crawl)) {
    const what = state === 'running' ? 'resumed; `recrawl` visits its pages again' : state;
    throw wrongState(crawl, `it cannot be ${what}`);
  }
  await setCrawlState(transaction, state);
}

export function pauseCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, (transaction) => moveTo(transaction, 'paused'));
}

export function cancelCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, (transaction) => moveTo(transaction, 'cancelled'));
}

/** Release 0.1.0 could leave URLs queued in a crawl that had finished. Resuming it fetches them. */
export async function hasStrandedUrls(sql: Sql, { id, state, reason }: Crawl): Promise<boolean> {
  return state === 'finished' && reason === null && ((await readCounters(sql, id)).total['pending'] ?? 0) > 0;
}

export function resumeCrawl(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, async (transaction) => {
    if (await hasStrandedUrls(transaction.sql, transaction.crawl)) return reopen(transaction);
    const { state, settings } = transaction.crawl;
    const { storedBytes = 0 } = (await readCounters(transaction.sql, crawl.id)).total;
    if (state === 'paused' && storedBytes >= (settings.maxStorage ?? Infinity)) {
      throw wrongState(transaction.crawl, 'raise its --max-storage first: its stored bytes have reached that limit');
    }
    await moveTo(transaction, 'running');
  });
}

/** By the name of the command. */
export const STATE_CHANGES = { pause: pauseCrawl, resume: resumeCrawl, cancel: cancelCrawl };

/** Deletes its rows and its stored bytes. Returns how many segments stay in the archive, as another database's. */
export async function removeCrawl({ database, archives, log }: Context, crawl: Crawl): Promise<number> {
  let left = 0;
  await deleteCrawl(database, crawl, async (segments) => (left += await deleteSegments(archives, segments, log)));
  return left;
}
