// The backlog entries of --full-text.
import type { TextEntry } from '@crawlfleet/frontier';
import { pickSettings } from '@crawlfleet/model';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { saveTexts, unindexedPages, type UnindexedPage } from '@crawlfleet/search-index';
import type { ReadContext } from './read-entry.ts';
import type { Text } from './task.ts';

type Context = Pick<ReadContext, 'settings' | 'threads' | 'loadSegment'>;

/** Indexes the entry's pages, as many at a time as one commit should hold. False if the settings changed meanwhile. */
export async function indexEntry(
  entry: TextEntry,
  context: Context,
  { database, log }: Services,
  runtime: WorkerRuntime,
): Promise<boolean> {
  const pages = await runtime.retryWhileUnavailable('claim', () => unindexedPages(database, entry, context.settings));
  do {
    const { indexed, seconds } = await readTexts(pages, context);
    runtime.worked(seconds);
    for (const { page, warning } of indexed) if (warning) log.warn({ url: page.url }, warning);
    pages.splice(0, indexed.length);
    if (!(await runtime.commit(0, () => saveTexts(database, entry, indexed, pages.length === 0)))) return false;
  } while (pages.length > 0);
  return true;
}

/** Reads the first pages. One that ends its thread is read again without its bytes. */
async function readTexts(
  pages: UnindexedPage[],
  { settings, threads, loadSegment }: Context,
): Promise<{ indexed: Text[]; seconds: number }> {
  while (pages.length > 0) {
    const segment = (await loadSegment()) ?? new Uint8Array();
    const task = { settings: pickSettings(settings, 'reading'), segment, pages };
    const { texts = [], seconds, crash } = await threads.run(task);
    if (!crash) return { indexed: texts, seconds };
    const culprit = pages[crash.record];
    if (culprit && !crash.hasRunPlugin) {
      if (culprit.span === null) throw new Error(`A title could not be indexed (${crash.cause}).`);
      culprit.span = null;
    }
  }
  return { indexed: [], seconds: 0 };
}
