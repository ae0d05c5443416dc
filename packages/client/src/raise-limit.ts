import type { Crawl } from '@crawlfleet/database';
import { formatCount, formatSize, SETTINGS, UsageError, type StopReason } from '@crawlfleet/model';
import type { Context } from './context.ts';
import { resumeCrawl } from './lifecycle.ts';
import { changeSettings } from './settings.ts';
import { crawlProgress } from './status.ts';

/** What a new limit must exceed to give the crawl room, and those words for it. */
async function spentOf(context: Context, crawl: Crawl, name: StopReason): Promise<[number, string]> {
  const { counts, storedBytes } = await crawlProgress(context, crawl);
  if (name === 'maxStorage') return [storedBytes, `the ${formatSize(storedBytes)} that are stored`];
  if (name === 'maxPages' && counts.done > (crawl.settings.maxPages ?? 0))
    return [counts.done, `the ${formatCount(counts.done)} pages that are done`];
  const limit = crawl.settings[name];
  return [limit ?? 0, String(SETTINGS[name].type.show(limit))];
}

/** Lets a crawl go on that this limit stopped. Null lifts the limit. */
export async function raiseLimit(
  context: Context,
  crawl: Crawl,
  name: StopReason,
  limit: number | null,
): Promise<void> {
  const [spent, words] = await spentOf(context, crawl, name);
  if (limit !== null && limit <= spent) throw new UsageError('bad_setting', `To go on, give more than ${words}.`, name);
  await changeSettings(context, crawl, { [name]: limit });
  if (crawl.state === 'paused') await resumeCrawl(context, crawl);
}
