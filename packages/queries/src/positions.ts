// Positions order a crawl's pages for `export --follow`, and its log of changes. Writers leave them null, and readers
// number the rows that have committed. Ids would not do, since they commit out of order, nor transaction ids, which a restore changes.
import type { Sql } from '@crawlfleet/database';
import {
  MAX_ROWS_IN_READ,
  readInBatches,
  sizeSql,
  type ReadOptions,
  type RowFilter,
  type SizedId,
  type StoredRow,
} from './rows.ts';

const CHUNK = 1000;

// Each run holds the lock on its row of page_positions until it commits, so positions become visible in order.
// A page that a writer has locked is skipped, and numbered by a later run. Being one statement, a run holds no lock
// while it waits for its client. `= ANY` makes the planner fetch the pages by ctid, however small it thinks the table.
const numbering = (table: string, order: string, ties: string, last: string, lock: string): string => `
  WITH picked AS (
    SELECT tid, row_number() OVER (ORDER BY ${order}, ${ties}) AS n FROM (
      SELECT ctid AS tid, ${order}, ${ties} FROM ${table} WHERE crawl_id = $1 AND position IS NULL
      ORDER BY ${order} LIMIT ${CHUNK} ${lock}) locked
  ), total AS (
    SELECT count(*) AS pages FROM picked
  ), reserved AS (
    UPDATE page_positions SET ${last} = ${last} + total.pages FROM total
    WHERE crawl_id = $1 AND total.pages > 0 RETURNING ${last} - total.pages AS base
  ), numbered AS (
    UPDATE ${table} p SET position = (SELECT base FROM reserved) + picked.n FROM picked
    WHERE p.ctid = ANY(ARRAY(SELECT tid FROM picked)) AND p.ctid = picked.tid
  )
  SELECT pages FROM total`;

const NUMBER = numbering('pages', 'fetched_at', 'url_id', 'last_position', 'FOR UPDATE SKIP LOCKED');
// Readers of the log wait for each other. One that skipped ahead could put a page's later change before its earlier one.
const NUMBER_CHANGES = numbering('changes', 'id', 'url_id', 'last_change', 'FOR UPDATE');

export interface Positions {
  /** Tells this crawl from every other, in any database. */
  token: string;
  last: number;
  lastChange: number;
  hasUnnumbered: boolean;
}

/** Call it before `numberPages`. The lock keeps a delete from missing the new row. */
export async function startPositions(sql: Sql, crawlId: number): Promise<void> {
  await sql.query(
    `INSERT INTO page_positions (crawl_id)
     SELECT id FROM crawls WHERE id = $1 AND state <> 'deleting' FOR KEY SHARE ON CONFLICT DO NOTHING`,
    [crawlId],
  );
}

/** Numbers a chunk of pages. True if the chunk was full, so that more may be waiting. */
export async function numberPages(sql: Sql, crawlId: number): Promise<boolean> {
  const [total] = await sql.query<{ pages: number }>(NUMBER, [crawlId]);
  return total?.pages === CHUNK;
}

/** The same for the log of changes. */
export async function numberChanges(sql: Sql, crawlId: number): Promise<boolean> {
  const [total] = await sql.query<{ pages: number }>(NUMBER_CHANGES, [crawlId]);
  return total?.pages === CHUNK;
}

/** Undefined once the crawl is being deleted. */
export async function readPositions(sql: Sql, crawlId: number): Promise<Positions | undefined> {
  const [positions] = await sql.query<Positions>(
    `SELECT token, last_position AS last, last_change AS "lastChange",
       (SELECT true FROM pages WHERE crawl_id = $1 AND position IS NULL ORDER BY fetched_at LIMIT 1) IS NOT NULL
         AS "hasUnnumbered"
     FROM page_positions WHERE crawl_id = $1 AND (SELECT state FROM crawls WHERE id = $1) <> 'deleting'`,
    [crawlId],
  );
  return positions;
}

/** Whether the crawl has ended, with no batch, reparse or other bulk task left that could still write a page. */
export async function isCrawlOver(sql: Sql, crawlId: number): Promise<boolean> {
  const over = await sql.query(
    `SELECT FROM crawls WHERE id = $1 AND state IN ('finished', 'cancelled')
       AND NOT EXISTS (SELECT FROM leases WHERE crawl_id = $1 AND worker IS NOT NULL AND expires_at > now())
       AND NOT EXISTS (SELECT FROM backlog WHERE crawl_id = $1)
       AND NOT EXISTS (SELECT FROM bulk_tasks WHERE crawl_id = $1)`,
    [crawlId],
  );
  return over.length > 0;
}

/** The rows with positions after one number and up to another, in that order. */
export async function* streamRowsByPosition(
  sql: Sql,
  crawlId: number,
  range: { after: number; last: number },
  filter: RowFilter,
  options: ReadOptions,
): AsyncIterable<StoredRow[]> {
  for (let { after } = range; after < range.last;) {
    const pages = await sql.query<SizedId & { position: number; matches: boolean | null }>(
      `SELECT url_id AS "urlId", position, ${sizeSql(options)} AS size,
         ($4::text IS NULL OR (SELECT host FROM urls WHERE crawl_id = $1 AND id = url_id) = $4)
           AND ($5::text[] IS NULL OR state = ANY($5)) AND ($6::text[] IS NULL OR change = ANY($6)) AS matches
       FROM pages WHERE crawl_id = $1 AND position > $2 AND position <= $3
       ORDER BY position LIMIT ${options.batchRows ?? MAX_ROWS_IN_READ}`,
      [crawlId, after, range.last, filter.host ?? null, filter.states ?? null, filter.changes ?? null],
    );
    after = pages.at(-1)?.position ?? range.last;
    const ids = pages.filter(({ matches }) => matches);
    for await (const read of readInBatches(sql, crawlId, ids, options)) {
      // A page that was replaced between the two queries comes later, at its new position.
      const rows = read.filter(({ position }) => position !== null && position <= range.last);
      if (rows.length > 0) yield rows;
    }
  }
}

/** Whether at least `count` pages come after a position, those that have none yet included. */
export async function hasPagesAfter(sql: Sql, crawlId: number, position: number, count: number): Promise<boolean> {
  const found = await sql.query(
    `SELECT FROM pages WHERE crawl_id = $1 AND position > $2
     UNION ALL SELECT FROM pages WHERE crawl_id = $1 AND position IS NULL
     OFFSET $3 LIMIT 1`,
    [crawlId, position, count - 1],
  );
  return found.length > 0;
}
