import type { Archives } from '@crawlfleet/archive';
import { crawlById, deletedError, type Crawl, type Sql } from '@crawlfleet/database';
import type { Capture, Problem } from '@crawlfleet/model';
import { streamRows, type IdSet, type RowFilter, type StoredRow } from '@crawlfleet/queries';

/** Why a page was not exported as it was asked for. */
export interface PageNote extends Problem {
  url: string;
}

export const BYTES_MISSING: Problem = { code: 'no_bytes', message: 'Its bytes are no longer stored.' };

/** A crawl to export, and where to read it. */
export interface Source {
  database: Sql;
  archives: Pick<Archives, 'read' | 'readPacked'>;
  crawl: Crawl;
  /** The ids of the URLs that `allRows` leaves out. */
  findOmitted?: () => Promise<IdSet>;
  /** How many rows are read at a time, and so held while the reader is slow. */
  batchRows?: number;
  onNote?: (note: PageNote) => void;
  /** Ends an export of rows without an error, and fails one of bytes. Nothing else stops a follower that is waiting. */
  signal?: AbortSignal;
  /** When to stop following. By default, once the crawl is finished or cancelled and parsers have no work for it. */
  isOver?: (crawl: Crawl) => boolean | Promise<boolean>;
  /** Told why a follower is waiting for a server, and null when it is back. */
  onOutage?: (message: string | null) => void;
}

export const isRedirectOrError = ({ row }: StoredRow): boolean => (row.status ?? 0) >= 300;

/** Where a row's content is. What came with a redirect or an error is not the content of its URL. */
export const contentRecordOf = (stored: StoredRow): StoredRow['record'] =>
  isRedirectOrError(stored) ? null : stored.record;

export async function captureOf(source: Source, stored: StoredRow): Promise<Capture | null> {
  const record = contentRecordOf(stored);
  return record && source.archives.read(record);
}

/** All the rows that the filter selects, or an error. */
export async function* allRows(
  { database, crawl, findOmitted, batchRows }: Source,
  filter: RowFilter,
  { links } = { links: false },
): AsyncIterable<StoredRow[]> {
  const omitted = await findOmitted?.();
  for await (const rows of streamRows(database, crawl.id, filter, { links, batchRows }))
    yield omitted ? rows.filter(({ urlId }) => !omitted.has(urlId)) : rows;
  await checkNotDeleted({ database, crawl });
}

/** A delete hides the crawl before it removes anything, so one that is still there was read whole. */
export async function checkNotDeleted({ database, crawl }: Pick<Source, 'database' | 'crawl'>): Promise<void> {
  if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
}
