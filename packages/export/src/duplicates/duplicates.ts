import { counted, KINDS } from '@crawlfleet/model';
import { IdSet, rowsById, type StoredRow } from '@crawlfleet/queries';
import { withContent, type ContentOptions, type ContentValues } from '../content.ts';
import type { ExportOptions } from '../options.ts';
import { allRows, BYTES_MISSING, type PageNote, type Source } from '../source.ts';
import { looksLikePrint, namesAnother, Originals, type Duplicate } from './originals.ts';

/** The code of the note on a page that an export leaves out. */
export const DUPLICATE = 'duplicate';

const ROWS_AT_ONCE = 500;

type ReadPage = StoredRow & { content: ContentValues; duplicate?: Duplicate };

const isPage = ({ row }: StoredRow): boolean => row.state === 'done' && KINDS[row.kind].isFollowed;

async function* rowsOf({ database, crawl }: Source, ids: number[]): AsyncIterable<StoredRow[]> {
  for (let start = 0; start < ids.length; start += ROWS_AT_ONCE) {
    const keys = ids.slice(start, start + ROWS_AT_ONCE).map((urlId) => ({ crawlId: crawl.id, urlId }));
    yield await rowsById(database, keys);
  }
}

/** The first of equal pages is kept, so those that claim to be copies wait until their originals have come. */
async function* originalsFirst(source: Source, batches: AsyncIterable<StoredRow[]>): AsyncIterable<StoredRow[]> {
  const waiting: { urlId: number; url: string; isPrint: boolean }[] = [];
  const named = new Set<string | null>();
  for await (const rows of batches) {
    yield rows.filter(isPage).filter(({ urlId, row }) => {
      const isPrint = looksLikePrint(row);
      if (!isPrint && !namesAnother(row)) return true;
      waiting.push({ urlId, url: row.url, isPrint });
      named.add(row.canonical);
      return false;
    });
  }
  const rankOf = ({ url, isPrint }: (typeof waiting)[number]): number => (named.has(url) ? 0 : isPrint ? 2 : 1);
  const ids = waiting.sort((one, other) => rankOf(one) - rankOf(other)).map(({ urlId }) => urlId);
  yield* rowsOf(source, ids);
}

async function* read(
  source: Source,
  batches: AsyncIterable<StoredRow[]>,
  options: ContentOptions,
): AsyncIterable<ReadPage> {
  for await (const rows of batches) {
    source.signal?.throwIfAborted();
    for await (const page of withContent(source, rows.filter(isPage), options)) {
      source.signal?.throwIfAborted();
      yield page;
    }
  }
}

async function* compared(
  source: Source,
  batches: AsyncIterable<StoredRow[]>,
  { wanted = { forms: [] }, selectors }: ContentOptions,
): AsyncIterable<ReadPage> {
  const originals = new Originals();
  const options = { wanted: { ...wanted, hasFingerprint: true }, selectors };
  for await (const page of read(source, originalsFirst(source, batches), options))
    yield { ...page, duplicate: originals.add(page.row, page.content.fingerprint) };
}

const noteOn = (url: string, { duplicateOf, reason }: Duplicate): PageNote => ({
  url,
  code: DUPLICATE,
  message: `It is left out as a duplicate of ${duplicateOf} (${reason}).`,
});

/** The pages that are `done`, with their content. Under `unique`, the same reading tells which are duplicates. */
export async function* pagesWithContent(source: Source, options: ExportOptions): AsyncIterable<ReadPage> {
  for await (const page of (options.unique ? compared : read)(source, allRows(source, options.filter), options)) {
    if (page.duplicate) source.onNote?.(noteOn(page.row.url, page.duplicate));
    yield page;
  }
}

/** Gives the number of pages that have no stored bytes. */
async function eachDuplicate(
  source: Source,
  batches: AsyncIterable<StoredRow[]>,
  selectors: ContentOptions['selectors'],
  visit: (page: StoredRow, duplicate: Duplicate) => void,
): Promise<number> {
  let unread = 0;
  function onNote({ code }: PageNote): void {
    if (code === BYTES_MISSING.code) unread++;
  }
  for await (const page of compared({ ...source, onNote }, batches, { wanted: undefined, selectors }))
    if (page.duplicate) visit(page, page.duplicate);
  return unread;
}

export const notCompared = (pages: number): string =>
  `The content of ${counted(pages, 'page')} could not be compared, since the bytes are no longer stored.`;

/** For a format that does not use `pagesWithContent`: under `unique`, the same source without its duplicates. */
export function withoutDuplicates(source: Source, { unique, format, filter, selectors }: ExportOptions): Source {
  if (!unique || format === 'markdown' || format === 'chunks') return source;
  async function findOmitted(): Promise<IdSet> {
    const ids = new IdSet();
    const unread = await eachDuplicate(source, allRows(source, filter), selectors, ({ urlId, row }, duplicate) => {
      ids.add(urlId);
      source.onNote?.(noteOn(row.url, duplicate));
    });
    if (unread > 0) source.onNote?.({ url: source.crawl.name, code: 'not_compared', message: notCompared(unread) });
    return ids;
  }
  return { ...source, findOmitted };
}

/** Among these URLs, whose ids are in ascending order. */
export async function findDuplicates(
  source: Source,
  ids: number[],
): Promise<{ duplicates: Map<number, Duplicate>; unread: number }> {
  const duplicates = new Map<number, Duplicate>();
  const unread = await eachDuplicate(source, rowsOf(source, ids), {}, ({ urlId }, duplicate) =>
    duplicates.set(urlId, duplicate),
  );
  return { duplicates, unread };
}
