import type { Sql } from '@crawlfleet/database';
import { MAX_SCANNED } from '../reports/url-search.ts';
import { RECORD_SQL, type RecordLocation } from '../rows.ts';

/** Where a page's bytes are, and how far they show what a visitor gets. */
export interface StoredPage {
  id: number;
  url: string;
  status: number | null;
  record: RecordLocation | null;
  truncated: boolean;
  needsJavaScript: boolean;
  refreshes: boolean;
}

const PAGES = `
  SELECT url_id AS id, (SELECT url FROM urls WHERE crawl_id = $1 AND id = url_id) AS url, status, ${RECORD_SQL} AS record,
    truncated, needs_javascript AS "needsJavaScript", refresh IS NOT NULL AS refreshes
  FROM pages p WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) ORDER BY url_id`;

export async function storedPages(sql: Sql, crawlId: number, ids: number[]): Promise<StoredPage[]> {
  return ids.length === 0 ? [] : sql.query<StoredPage>(PAGES, [crawlId, ids]);
}

const NOFOLLOW_PAGES = `
  SELECT url_id AS id FROM pages
  WHERE crawl_id = $1 AND url_id <= ${MAX_SCANNED} AND nofollow AND state = 'done' AND kind IS NULL
  ORDER BY url_id LIMIT $2`;

/** The first pages that say nofollow, whose links only their bytes hold. */
export async function firstNofollowPages(sql: Sql, crawlId: number, limit: number): Promise<StoredPage[]> {
  const found = await sql.query<{ id: number }>(NOFOLLOW_PAGES, [crawlId, limit]);
  return storedPages(
    sql,
    crawlId,
    found.map(({ id }) => id),
  );
}

export async function countUnrunScripts(sql: Sql, crawlId: number): Promise<number> {
  const [found] = await sql.query<{ pages: number }>(
    `SELECT count(*) AS pages FROM pages WHERE crawl_id = $1 AND has_unrun_scripts AND state = 'done' AND kind IS NULL`,
    [crawlId],
  );
  return found?.pages ?? 0;
}
