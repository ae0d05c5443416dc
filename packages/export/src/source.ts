import type { Archives } from '@crawlfleet/archive';
import type { Capture, Problem } from '@crawlfleet/model';
import {
  crawlById,
  deletedError,
  streamRows,
  type Crawl,
  type RowFilter,
  type Sql,
  type StoredRow,
} from '@crawlfleet/store';

/** Why a page that is done was not exported as it was asked for. */
export interface PageNote extends Problem {
  url: string;
}

export const BYTES_MISSING: Problem = { code: 'no_bytes', message: 'Its bytes are no longer stored.' };

/** A crawl to export, and where to read it. */
export interface Source {
  database: Sql;
  archives: Pick<Archives, 'read'>;
  crawl: Crawl;
  onNote?: (note: PageNote) => void;
  /** Ends an export of rows without an error, and fails one of bytes. Nothing else stops a follower that is waiting. */
  signal?: AbortSignal;
  /** When to stop following. By default, once the crawl is finished or cancelled and parsers have no work for it. */
  isOver?: (crawl: Crawl) => boolean | Promise<boolean>;
  /** Told why a follower is waiting for a server, and null when it is back. */
  onOutage?: (message: string | null) => void;
}

export async function captureOf(source: Source, { record }: StoredRow): Promise<Capture | null> {
  return record && (await source.archives.read(record));
}

/** All the rows that the filter selects, or an error. */
export async function* allRows(
  { database, crawl }: Source,
  filter: RowFilter,
  options?: { links: boolean },
): AsyncIterable<StoredRow[]> {
  yield* streamRows(database, crawl.id, filter, options);
  // A delete hides the crawl before it removes anything, so one that is still there was read whole.
  if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
}

/** The pages that have stored bytes, one at a time. */
export async function* captures(source: Source, filter: RowFilter): AsyncIterable<StoredRow & { capture: Capture }> {
  for await (const rows of allRows(source, filter)) {
    for (const stored of rows) {
      source.signal?.throwIfAborted();
      const capture = await captureOf(source, stored);
      if (capture) yield { ...stored, capture };
      else if (stored.row.state === 'done') source.onNote?.({ url: stored.row.url, ...BYTES_MISSING });
    }
  }
}
