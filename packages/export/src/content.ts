import { pMapIterable } from 'p-map';
import type { Capture, Problem, Settings } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import type { PageContent } from './content-thread.ts';
import { readOnThread, THREAD_COUNT } from './content-threads.ts';
import type { ExportOptions } from './options.ts';
import { BYTES_MISSING, captureOf, type Source } from './source.ts';

/** Enough to keep the threads busy while bytes are loaded and rows are written. It bounds an export's memory. */
const PAGES_IN_FLIGHT = 2 * THREAD_COUNT + 2;

/** The columns that a page's content gives. */
export type ContentValues = Omit<PageContent, 'note'> & { contentNote?: string };

/** The rows in their order, each with its content. */
export async function* withContent<Stored extends StoredRow>(
  source: Source,
  rows: Stored[],
  options: ExportOptions,
): AsyncIterable<Stored & { content: ContentValues }> {
  const read = async (stored: Stored): Promise<[Stored, PageContent]> => [stored, await load(source, stored, options)];
  for await (const [stored, { note, ...content }] of pMapIterable(rows, read, { concurrency: PAGES_IN_FLIGHT })) {
    if (note) source.onNote?.({ url: stored.row.url, ...note });
    yield { ...stored, content: { ...content, contentNote: note && shown(note) } };
  }
}

const shown = ({ code, message }: Problem): string => `${code}: ${message}`;

async function load(source: Source, stored: StoredRow, { forms, selectors }: ExportOptions): Promise<PageContent> {
  const capture = await captureOf(source, stored);
  if (!capture) return stored.row.state === 'done' ? { note: BYTES_MISSING } : {};
  const { encoding, maxSize, content, drop } = { ...source.crawl.settings, ...selectors };
  const settings = { encoding, maxSize, content, drop };
  return readOnThread({ capture, url: stored.row.url, forms, settings }, source.signal);
}

/** Of one page, whose bytes are at hand. */
export async function markdownOf(
  capture: Capture,
  url: string,
  { encoding, maxSize, content, drop }: Settings,
): Promise<{ markdown: string | null; contentNote: string | null }> {
  const settings = { encoding, maxSize, content, drop };
  const { markdown = null, note } = await readOnThread({ capture, url, forms: ['markdown'], settings });
  return { markdown, contentNote: note ? shown(note) : null };
}
