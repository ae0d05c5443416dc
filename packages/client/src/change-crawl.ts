import { deletedError, type Crawl } from '@crawlfleet/database';
import { withCrawlTransaction, type CrawlTransaction } from '@crawlfleet/frontier';
import { CrawlfleetError } from '@crawlfleet/model';
import type { Context } from './context.ts';

/** Changes a crawl in one transaction, and tells the schedulers. `work` sees the crawl as it is under its lock. */
export async function changeCrawl<Result>(
  { database, queues }: Context,
  crawl: Crawl,
  work: (transaction: CrawlTransaction) => Promise<Result>,
): Promise<Result> {
  const done = await withCrawlTransaction(database, crawl.id, async (each) => ({ result: await work(each) }));
  if (!done) throw deletedError(crawl);
  queues.wake();
  return done.result;
}

export function wrongState({ name, state }: Crawl, consequence: string): CrawlfleetError {
  return new CrawlfleetError('wrong_state', `The crawl ${JSON.stringify(name)} is ${state}, so ${consequence}.`);
}

export function refuseIfCancelled(crawl: Crawl): void {
  if (crawl.state === 'cancelled') throw wrongState(crawl, 'it takes no more work; `recrawl` starts it again');
}
