import type { Crawl } from '@crawlfleet/database';
import { beginRound, finishBulkTasks } from '@crawlfleet/frontier';
import type { Settings } from '@crawlfleet/model';
import { changeCrawl, wrongState } from './change-crawl.ts';
import type { Context } from './context.ts';
import { applySettings, checkRunnable, prepareSettings } from './settings.ts';

/** Starts the next round. A recrawl that is under way just goes on. */
export async function startRecrawl(context: Context, crawl: Crawl, given: Partial<Settings> = {}): Promise<void> {
  const settings = await prepareSettings(context, crawl.name, given);
  await checkRunnable(context, crawl, settings);
  await changeCrawl(context, crawl, async (transaction) => {
    const { state, round } = transaction.crawl;
    if (state === 'paused' || (state === 'running' && round === 0)) {
      throw wrongState(transaction.crawl, 'let it finish, or cancel it, before a recrawl');
    }
    await applySettings(transaction, settings);
    if (state !== 'running') await beginRound(transaction);
  });
  await finishBulkTasks(context.database, crawl.id);
}
