import type { Archives } from '@crawlfleet/archive';
import { crawlById, deletedError, type Crawl, type Sql } from '@crawlfleet/database';
import { KINDS, type Capture, type Problem } from '@crawlfleet/model';
import { streamRows, type IdSet, type RowFilter, type StoredRow } from '@crawlfleet/queries';

/** Why a page was not exported as it was asked for. */
export interface PageNote extends Problem {
  url: string;
}

export const BYTES_MISSING: Problem = { code: 'no_bytes', message: 'Its bytes are no longer stored.' };
const RESPONSE_MISSING: Problem = { code: 'no_response', message: 'Its redirect or error response is not stored.' };

/** A crawl to export, and where to read it. */
export interface Source {
  database: Sql;
  archives: Pick<Archives, 'read'>;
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

const isRedirectOrError = ({ row }: StoredRow): boolean => (row.status ?? 0) >= 300;

/** A row's content. What came with a redirect or an error is not the content of its URL. */
export async function captureOf(source: Source, stored: StoredRow): Promise<Capture | null> {
  return isRedirectOrError(stored) ? null : stored.record && source.archives.read(stored.record);
}

/** A row's stored response, whatever its status. */
export async function responseOf(source: Source, stored: StoredRow): Promise<Capture | null> {
  const { row, record } = stored;
  const capture = record && (await source.archives.read(record));
  const isExpected = isRedirectOrError(stored) && KINDS[row.kind].isStored && row.state !== 'blocked';
  if (!capture && isExpected) source.onNote?.({ url: row.url, ...RESPONSE_MISSING });
  return capture;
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
  // A delete hides the crawl before it removes anything, so one that is still there was read whole.
  if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
}

/** The pages that have stored bytes, one at a time. */
export async function* captures(
  source: Source,
  filter: RowFilter,
  read = captureOf,
): AsyncIterable<StoredRow & { capture: Capture }> {
  for await (const rows of allRows(source, filter)) {
    for (const stored of rows) {
      source.signal?.throwIfAborted();
      const capture = await read(source, stored);
      if (capture) yield { ...stored, capture };
      else if (stored.row.state === 'done') source.onNote?.({ url: stored.row.url, ...BYTES_MISSING });
    }
  }
}
