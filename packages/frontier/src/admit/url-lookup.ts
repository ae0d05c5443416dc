import { linesOf, toLines, type Sql } from '@crawlfleet/database';
import { STORED_URL, type StoredUrl } from './url-changes.ts';

// The keys are sorted so that each page of their index is read once.
const FIND = `
  WITH found AS MATERIALIZED (
    SELECT position, ${STORED_URL}
    FROM (SELECT ${linesOf('$2')}::uuid AS key, generate_series(0, $3::integer - 1) AS position ORDER BY 1) wanted
    CROSS JOIN LATERAL (SELECT * FROM urls WHERE key = wanted.key LIMIT 1) u
  ), missing AS (
    SELECT $3::integer - count(*) AS count, coalesce(json_agg(found), '[]') AS found FROM found
  ), reserved AS (
    UPDATE crawls SET last_url_id = last_url_id + missing.count FROM missing
    WHERE id = $1 AND missing.count > 0 RETURNING last_url_id - missing.count + 1 AS first
  )
  SELECT found, (SELECT first FROM reserved) AS "firstId",
    CASE WHEN NOT $4 THEN set_config('synchronous_commit', 'off', true) END
  FROM missing`;

export interface Lookup {
  /** By the position of the key. */
  stored: Map<number, StoredUrl>;
  /** The first of the consecutive ids for the others. */
  firstId: number;
}

/**
 * Finds URLs by their keys, and reserves an id for each that is not stored. Ids therefore have gaps, and commit out of order.
 * Unless it is `inTransaction`, it does not wait for the disk.
 */
export async function lookUpUrls(sql: Sql, crawlId: number, keys: string[], inTransaction: boolean): Promise<Lookup> {
  type Row = { found: (StoredUrl & { position: number })[]; firstId: number | null };
  const [row] = await sql.query<Row>(FIND, [crawlId, toLines(keys), keys.length, inTransaction]);
  return { stored: new Map(row?.found.map((url) => [url.position, url])), firstId: row?.firstId ?? 0 };
}
