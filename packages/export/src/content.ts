import { availableParallelism } from 'node:os';
import { pMapIterable } from 'p-map';
import { unpackCapture } from '@crawlfleet/archive';
import type { ExportedContent, WantedContent } from '@crawlfleet/content';
import type { Capture, Problem, Settings } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import { ThreadPool, TREE_LIMITS } from '@crawlfleet/threads';
import { mayWantContent, type ExportOptions, type RawExportInput } from './options.ts';
import { BYTES_MISSING, contentRecordOf, type Source } from './source.ts';

/** The main thread does little of an export's work, so no core is left for it. */
const THREADS = Math.min(availableParallelism(), 8);
/** Enough to keep the threads busy while bytes are loaded and rows are written. It bounds an export's memory. */
const BATCHES_IN_FLIGHT = THREADS + 3;
/** A thread is idle between tasks, so small pages go to it together. */
const BATCH = { pages: 16, bytes: 256 * 1024 };

/** All exports of a process share it. */
let pool: ThreadPool | undefined;
const threads = (): ThreadPool => (pool ??= new ThreadPool(THREADS, { ...TREE_LIMITS, idleMs: 30_000 }));

/** Lets a thread start while the database opens, which leaves a core idle. */
export function prepareExport(input: RawExportInput): void {
  if (mayWantContent(input)) threads().preload('contents');
}

export type ContentOptions = Pick<ExportOptions, 'wanted' | 'selectors'>;

/** The columns that a page's content gives. */
export type ContentValues = Omit<ExportedContent, 'note'> & { contentNote?: string };

/** The rows in their order, each with its content. */
export async function* withContent<Stored extends StoredRow>(
  source: Source,
  rows: Stored[],
  options: ContentOptions,
): AsyncIterable<Stored & { content: ContentValues }> {
  const read = (batch: Stored[]): Promise<[Stored, ExportedContent][]> => load(source, batch, options);
  for await (const batch of pMapIterable(batchesOf(rows), read, { concurrency: BATCHES_IN_FLIGHT })) {
    for (const [stored, { note, ...content }] of batch) {
      if (note) source.onNote?.({ url: stored.row.url, ...note });
      yield { ...stored, content: { ...content, contentNote: note && shown(note) } };
    }
  }
}

const shown = ({ code, message }: Problem): string => `${code}: ${message}`;

function* batchesOf<Stored extends StoredRow>(rows: Stored[]): Iterable<Stored[]> {
  let [start, bytes] = [0, 0];
  for (const [index, { row }] of rows.entries()) {
    bytes += row.bytes ?? 0;
    if (bytes < BATCH.bytes && index + 1 - start < BATCH.pages && index + 1 < rows.length) continue;
    yield rows.slice(start, index + 1);
    [start, bytes] = [index + 1, 0];
  }
}

async function load<Stored extends StoredRow>(
  source: Source,
  batch: Stored[],
  { wanted = { forms: [] }, selectors }: ContentOptions,
): Promise<[Stored, ExportedContent][]> {
  const captures = (await source.archives.readPacked(batch.map(contentRecordOf))).map(
    (packed) => packed && unpackCapture(packed),
  );
  const found = captures.flatMap((capture, index) => (capture ? { ...capture, url: batch[index]!.row.url } : []));
  const contents = await contentsOf(found, wanted, { ...source.crawl.settings, ...selectors }, source.signal);
  return batch.map((stored, index) => {
    if (captures[index]) return [stored, contents.shift()!];
    return [stored, stored.row.state === 'done' ? { note: BYTES_MISSING } : {}];
  });
}

export async function contentsOf(
  captures: Capture[],
  wanted: WantedContent,
  { encoding, maxSize, documents, maxDocumentSize, content, drop }: Settings,
  signal?: AbortSignal,
): Promise<ExportedContent[]> {
  const input = { ...wanted, settings: { encoding, maxSize, documents, maxDocumentSize, content, drop } };
  return (await threads().run('contents', captures, async () => input, signal)).results;
}

/** Of one page, whose bytes are at hand. */
export async function markdownOf(
  capture: Capture,
  url: string,
  settings: Settings,
): Promise<{ markdown: string | null; contentNote: string | null }> {
  const { markdown = null, note } = (await contentsOf([{ ...capture, url }], { forms: ['markdown'] }, settings))[0]!;
  return { markdown, contentNote: note ? shown(note) : null };
}
