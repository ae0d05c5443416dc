import { pMapIterable } from 'p-map';
import type { PageContent } from '@crawlfleet/content';
import type { Capture, Problem, Settings } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import { SPARE_CORES, ThreadPool, TREE_LIMITS } from '@crawlfleet/threads';
import type { ContentForm, ExportOptions } from './options.ts';
import { BYTES_MISSING, captureOf, type Source } from './source.ts';

/** Enough to keep the threads busy while bytes are loaded and rows are written. It bounds an export's memory. */
const PAGES_IN_FLIGHT = 2 * SPARE_CORES + 2;

/** All exports of a process share it. */
let pool: ThreadPool | undefined;

/** The columns that a page's content gives. */
export type ContentValues = Pick<PageContent, 'text' | 'markdown'> & { contentNote?: string };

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
  return contentOf(
    { ...capture, url: stored.row.url },
    forms,
    { ...source.crawl.settings, ...selectors },
    source.signal,
  );
}

async function contentOf(
  capture: Capture,
  forms: ContentForm[],
  { encoding, maxSize, content, drop }: Settings,
  signal?: AbortSignal,
): Promise<PageContent> {
  pool ??= new ThreadPool(SPARE_CORES, { ...TREE_LIMITS, idleMs: 30_000 });
  const input = { forms, settings: { encoding, maxSize, content, drop } };
  return (await pool.run('contents', [capture], async () => input, signal)).results[0]!;
}

/** Of one page, whose bytes are at hand. */
export async function markdownOf(
  capture: Capture,
  url: string,
  settings: Settings,
): Promise<{ markdown: string | null; contentNote: string | null }> {
  const { markdown = null, note } = await contentOf({ ...capture, url }, ['markdown'], settings);
  return { markdown, contentNote: note ? shown(note) : null };
}
