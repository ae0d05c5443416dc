// The backlog entries of --full-text.
import type { TextEntry } from '@crawlfleet/frontier';
import { pickSettings } from '@crawlfleet/model';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { saveTexts, unindexedPages } from '@crawlfleet/search-index';
import type { ReadText } from '@crawlfleet/threads';
import type { ReadContext } from './read-entry.ts';
import type { TextThreads } from './text-threads.ts';

/** Indexes the entry's pages, as many at a time as one commit should hold. False if the settings changed meanwhile. */
export async function indexEntry(
  entry: TextEntry,
  {
    settings,
    threads,
    signal,
    loadSegment,
  }: Pick<ReadContext, 'settings' | 'signal' | 'loadSegment'> & { threads: TextThreads },
  { database, log }: Services,
  runtime: WorkerRuntime,
): Promise<boolean> {
  const pages = await runtime.retryWhileUnavailable('claim', () => unindexedPages(database, entry, settings));
  const inputOf = async () => ({ settings: pickSettings(settings, 'reading'), segment: await loadSegment() });
  // The texts of the first of `pages`. One commit may not hold them all.
  let texts: ReadText[] = [];
  do {
    if (texts.length === 0) {
      const read = await threads.texts.run(
        'texts',
        pages.map(({ span }) => span),
        inputOf,
        signal,
      );
      runtime.worked(read.seconds);
      texts = read.results;
    }
    const items = texts.map((content, index) => ({ page: pages[index]!, content }));
    const { results, seconds } = await threads.entries.run('entries', items, async () => ({}), signal);
    const indexed = results.map((text, index) => ({ ...text, page: pages[index]! }));
    runtime.worked(seconds);
    for (const { page, warning } of indexed) if (warning) log.warn({ url: page.url }, warning);
    pages.splice(0, indexed.length);
    texts.splice(0, indexed.length);
    if (!(await runtime.commit(0, () => saveTexts(database, entry, indexed, pages.length === 0)))) return false;
  } while (pages.length > 0);
  return true;
}
