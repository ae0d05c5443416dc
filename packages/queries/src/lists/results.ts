// The rows that gave more than a page: records, a rendering or a document.
import type { Crawl, Sql } from '@crawlfleet/database';
import { lastUrlId, readInBatches, sizeSql, type SizedId, type StoredRow } from '../rows.ts';
import { IS_DOCUMENT } from '../skipped-documents.ts';
import { scan, type Paging } from './scan.ts';

/** Conditions on `pages p`. A field has a match if its list starts with a string. */
const CONDITIONS = {
  records: "p.data::text <> '[]'",
  recordsOrFields: `coalesce(p.data::text <> '[]', strpos(p.fields::text, '["') > 0)`,
  rendered: "p.rendered AND p.state = 'done'",
  documents: IS_DOCUMENT,
};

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
  holding: keyof typeof CONDITIONS,
  paging: Paging<number>,
): Promise<ResultRows> {
  const lastId = await lastUrlId(sql, crawl.id);
  const statement = `
    SELECT url_id AS "urlId", ${sizeSql({ links: false })} AS size FROM pages p
    WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND (${CONDITIONS[holding]}) ORDER BY url_id LIMIT $4`;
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
