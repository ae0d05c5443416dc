// The backlog entries of --full-text.
import type { TextEntry } from '@crawlfleet/frontier';
import { pickSettings } from '@crawlfleet/model';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { saveTexts, unindexedPages } from '@crawlfleet/search-index';
import type { ReadContext } from './read-entry.ts';

/** Indexes the entry's pages, as many at a time as one commit should hold. False if the settings changed meanwhile. */
export async function indexEntry(
  entry: TextEntry,
  { settings, threads, signal, loadSegment }: Omit<ReadContext, 'plugin' | 'hookFacts'>,
  { database, log }: Services,
  runtime: WorkerRuntime,
): Promise<boolean> {
  const pages = await runtime.retryWhileUnavailable('claim', () => unindexedPages(database, entry, settings));
  const inputOf = async () => ({ settings: pickSettings(settings, 'reading'), segment: await loadSegment() });
  do {
    const { results, seconds } = await threads.run('texts', pages, inputOf, signal);
    const indexed = results.map((text, index) => ({ ...text, page: pages[index]! }));
    runtime.worked(seconds);
    for (const { page, warning } of indexed) if (warning) log.warn({ url: page.url }, warning);
    pages.splice(0, indexed.length);
    if (!(await runtime.commit(0, () => saveTexts(database, entry, indexed, pages.length === 0)))) return false;
  } while (pages.length > 0);
  return true;
}
