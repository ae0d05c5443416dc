import type { Archives } from '@crawlfleet/archive';
import type { Capture } from '@crawlfleet/model';
import { streamRows, type Crawl, type RowFilter, type Sql, type StoredRow } from '@crawlfleet/store';

/** A crawl to export, and where to read it. */
export interface Source {
  database: Sql;
  archives: Pick<Archives, 'read'>;
  crawl: Crawl;
  /** Told of each page that is done but whose bytes are no longer stored. */
  onMissing?: () => void;
  /** Ends an export of rows without an error. It is the only way to stop a follower that is waiting for a row. */
  signal?: AbortSignal;
  /** When to stop following. By default, once the crawl is finished or cancelled and parsers have no work for it. */
  isOver?: (crawl: Crawl) => boolean | Promise<boolean>;
  /** Told why a follower is waiting for a server, and null when it is back. */
  onOutage?: (message: string | null) => void;
}

export async function captureOf(source: Source, { row, record }: StoredRow): Promise<Capture | null> {
  const capture = record && (await source.archives.read(record));
  if (!capture && row.state === 'done') source.onMissing?.();
  return capture;
}

/** The pages that have stored bytes, one at a time. */
export async function* captures(source: Source, filter: RowFilter): AsyncIterable<StoredRow & { capture: Capture }> {
  for await (const rows of streamRows(source.database, source.crawl.id, filter)) {
    for (const stored of rows) {
      const capture = await captureOf(source, stored);
      if (capture) yield { ...stored, capture };
    }
  }
}
