import type { Crawl } from '@crawlfleet/database';
import { beginRound, finishBulkTasks, forgetTrouble, setCrawlState } from '@crawlfleet/frontier';
import { isTrouble, type Settings } from '@crawlfleet/model';
import { changeCrawl, wrongState } from './change-crawl.ts';
import type { Context } from './context.ts';
import { applySettings, checkRunnable, prepareSettings } from './settings.ts';

/** Starts the next round. A recrawl that is under way just goes on. */
export async function startRecrawl(context: Context, crawl: Crawl, given: Partial<Settings> = {}): Promise<void> {
  const settings = await prepareSettings(context, crawl.name, given);
  await checkRunnable(context, crawl, settings);
  await changeCrawl(context, crawl, async (transaction) => {
    const { state, round, reason } = transaction.crawl;
    const isUnderWay = state === 'running' || (state === 'paused' && isTrouble(reason));
    if (isUnderWay ? round === 0 : state === 'paused') {
      throw wrongState(transaction.crawl, 'let it finish, or cancel it, before a recrawl');
    }
    await applySettings(transaction, settings, context.access);
    if (!isUnderWay) return beginRound(transaction);
    await forgetTrouble(transaction.sql, crawl.id, null);
    if (state === 'paused') await setCrawlState(transaction, 'running');
  });
  await finishBulkTasks(context.database, crawl.id);
}
