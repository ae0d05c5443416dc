// The rows that gave more than a page: records, a rendering or a document.
import type { Crawl, Sql } from '@crawlfleet/database';
import { lastUrlId, readInBatches, sizeSql, type SizedId, type StoredRow } from '../rows.ts';
import { IS_DOCUMENT } from '../skipped-documents.ts';
import { countInWindows, type ListCount } from './count.ts';
import { scan, type Paging } from './scan.ts';

/** Conditions on `pages p`. A field has a match if its list starts with a string. */
const CONDITIONS = {
  records: "p.data::text <> '[]'",
  recordsOrFields: `coalesce(p.data::text <> '[]', strpos(p.fields::text, '["') > 0)`,
  rendered: "p.rendered AND p.state = 'done'",
  documents: IS_DOCUMENT,
};

export type Holding = keyof typeof CONDITIONS;

const inWindow = (holding: Holding): string =>
  `pages p WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND (${CONDITIONS[holding]})`;

const RECORDS_IN_ROW = "CASE json_typeof(p.data) WHEN 'array' THEN json_array_length(p.data) ELSE 1 END";

/** Counts records where the list is of those, and otherwise rows. */
export function countResults(sql: Sql, crawl: Pick<Crawl, 'id'>, holding: Holding): Promise<ListCount> {
  const each = holding === 'records' || holding === 'recordsOrFields' ? RECORDS_IN_ROW : '1';
  return countInWindows(sql, crawl.id, `SELECT sum(${each}) AS count FROM ${inWindow(holding)}`);
}

export interface ResultRows {
  /** Read as they are asked for, since records may be large. */
  rows: AsyncIterable<StoredRow>;
  /** As that of a `ListPage`. */
  next: number | null;
}

/** In the order of discovery. */
export async function listResults(
  sql: Sql,
  crawl: Pick<Crawl, 'id'>,
  holding: Holding,
  paging: Paging<number>,
): Promise<ResultRows> {
  const lastId = await lastUrlId(sql, crawl.id);
  const statement = `
    SELECT url_id AS "urlId", ${sizeSql({ links: false })} AS size
    FROM ${inWindow(holding)} ORDER BY url_id LIMIT $4`;
  const { results: ids, next } = await scan<SizedId, number>(
    paging,
    async (after, size, wanted) => ({
      matches: await sql.query<SizedId>(statement, [crawl.id, after, after + size, wanted]),
      end: after + size < lastId ? after + size : null,
    }),
    ({ urlId }) => urlId,
  );
  async function* rows(): AsyncIterable<StoredRow> {
    for await (const batch of readInBatches(sql, crawl.id, ids, { links: false })) yield* batch;
  }
  return { rows: rows(), next };
}
