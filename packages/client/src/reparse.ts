import type { Crawl } from '@crawlfleet/database';
import { beginReparse, isParsing, reopen } from '@crawlfleet/frontier';
import type { Settings } from '@crawlfleet/model';
import { changeCrawl, refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';
import { asksForBrowser, changeSettings, checkRunnable } from './settings.ts';

/** A reparse makes no request unless it is told to render, whatever the crawl's own `--render` is. */
export function reparseRenders(given: Partial<Settings>): boolean {
  return (given.render ?? 'never') !== 'never' || asksForBrowser(given);
}

/** Has parsers read the stored bytes again, by these settings. To render them, a finished crawl runs again. */
export async function startReparse(context: Context, crawl: Crawl, settings: Partial<Settings> = {}): Promise<void> {
  const render = reparseRenders(settings);
  if (render) refuseIfCancelled(crawl);
  await checkRunnable(context, crawl, render ? settings : { ...settings, render: 'never' });
  await changeSettings(context, crawl, settings);
  await changeCrawl(context, crawl, async (transaction) => {
    await beginReparse(transaction, { render });
    if (render) await reopen(transaction);
  });
}

export async function isReparsed({ database }: Context, crawl: Crawl): Promise<boolean> {
  return !(await isParsing(database, crawl.id));
}
