import { crawlById, deletedError, type Crawl } from '@crawlfleet/database';
import { retryWhileUnavailable, sleep } from '@crawlfleet/model';
import {
  hasPagesAfter,
  isCrawlOver,
  numberPages,
  readPositions,
  startPositions,
  streamRowsByPosition,
  type StoredRow,
} from '@crawlfleet/queries';
import { badCursor, formatCursor, parseCursor, type Cursor } from './cursor.ts';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';

const POLL_MS = 200;

export interface RowBatch {
  /** With its settings as they are now, which a reparse may have changed. */
  crawl: Crawl;
  rows: (StoredRow & { cursor?: string })[];
}

/** The same source, but its reads wait for a database or archive that is away. */
export function waitingOutOutages(source: Source): Source {
  const { database, archives, signal = new AbortController().signal, onOutage = () => {} } = source;
  const retry = <Result>(read: () => Promise<Result>): Promise<Result> => retryWhileUnavailable(read, signal, onOutage);
  return {
    ...source,
    database: { query: (text, parameters) => retry(() => database.query(text, parameters)) },
    archives: {
      read: (record) => retry(() => archives.read(record)),
      readPacked: (records) => retry(() => archives.readPacked(records)),
    },
  };
}

/** Checks the cursor at once, and gives the rows after it in the order of their positions. */
export async function followRows(source: Source, options: ExportOptions): Promise<AsyncIterable<RowBatch>> {
  const { database, crawl } = source;
  await startPositions(database, crawl.id);
  const positions = await readPositions(database, crawl.id);
  if (!positions) throw deletedError(crawl);
  const { since = { token: positions.token, position: 0 } } = options;
  if (since.token !== positions.token) {
    throw badCursor(`This cursor is from another crawl, or from a deleted one named ${JSON.stringify(crawl.name)}.`);
  }
  if (since.position > positions.last) {
    throw badCursor(
      'This cursor is ahead of the database, which may have been restored from a backup. Follow from the start.',
    );
  }
  return rowsAfter(source, options, since);
}

async function* rowsAfter(
  source: Source,
  { filter, follow, extras }: ExportOptions,
  since: Cursor,
): AsyncIterable<RowBatch> {
  const { database, signal, batchRows, isOver = ({ id }) => isCrawlOver(database, id) } = source;
  const links = extras.includes('links');
  const withCursor = (row: StoredRow): RowBatch['rows'][number] => ({
    ...row,
    cursor: formatCursor({ token: since.token, position: row.position ?? 0 }),
  });
  for (let after = since.position; !signal?.aborted;) {
    const crawl = await crawlById(database, source.crawl.id);
    if (!crawl) throw deletedError(source.crawl);
    // Asked before numbering: if the crawl is over now, the numbering sees its last page.
    const over = await isOver(crawl);
    let hasMore = await numberPages(database, crawl.id);
    // Without `follow` the end is fixed first, or a slow reader would never catch up with a running crawl.
    if (!follow) while (hasMore && !signal?.aborted) hasMore = await numberPages(database, crawl.id);
    const positions = await readPositions(database, crawl.id);
    if (!positions) throw deletedError(crawl);

    const range = { after, last: positions.last };
    for await (const rows of streamRowsByPosition(database, crawl.id, range, filter, { links, batchRows })) {
      yield { crawl, rows: rows.map(withCursor) };
    }
    after = positions.last;
    // Pages that another follower was numbering were skipped, and need another round.
    if (over ? !positions.hasUnnumbered : !follow) {
      // A delete that began during the read has cut it short.
      if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
      return;
    }
    if (!hasMore) await sleep(POLL_MS, signal);
  }
}

/** Whether a follower at this cursor has at least `count` rows to read. */
export function hasRowsAfter({ database, crawl }: Source, cursor: string, count: number): Promise<boolean> {
  return hasPagesAfter(database, crawl.id, parseCursor(cursor).position, count);
}
