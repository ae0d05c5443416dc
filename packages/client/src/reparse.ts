import type { Settings } from '@crawlfleet/model';
import { beginReparse, isParsing, type Crawl } from '@crawlfleet/store';
import { changeCrawl } from './change-crawl.ts';
import type { Context } from './context.ts';
import { changeSettings } from './settings.ts';

/** Has parsers read the stored bytes again, by these settings. */
export async function startReparse(context: Context, crawl: Crawl, settings: Partial<Settings> = {}): Promise<void> {
  await changeSettings(context, crawl, settings);
  await changeCrawl(context, crawl, beginReparse);
}

export async function isReparsed({ database }: Context, crawl: Crawl): Promise<boolean> {
  return !(await isParsing(database, crawl.id));
}
