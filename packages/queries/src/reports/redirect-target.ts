import type { Sql } from '@crawlfleet/database';

const SAMPLE = 2000;

// A sign-in page often has the way back in its query. The targets of redirects are not counted as URLs of their own.
const FIND = `
  WITH asked AS MATERIALIZED (
    SELECT u.depth, CASE WHEN p.state = 'redirected' THEN regexp_replace(p.location, '[?;].*', '') END AS target
    FROM pages p CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u
    WHERE p.crawl_id = $1 AND u.hops = 0 AND u.kind = 'page' AND p.status IS NOT NULL
    ORDER BY p.url_id DESC LIMIT ${SAMPLE})
  SELECT target AS url, count(*) AS redirects, (SELECT count(*) FROM asked) AS "of",
    count(*) FILTER (WHERE depth = 0) = (SELECT nullif(count(*), 0) FROM asked WHERE depth = 0) IS TRUE AS "hasAllSeeds"
  FROM asked WHERE target IS NOT NULL GROUP BY target ORDER BY count(*) DESC, target LIMIT 1`;

export interface RedirectTarget {
  /** Without its query. */
  url: string;
  redirects: number;
  of: number;
  hasAllSeeds: boolean;
}

/** The page that the most of a crawl's newest URLs redirect to. */
export async function commonestRedirectTarget(sql: Sql, crawlId: number): Promise<RedirectTarget | undefined> {
  return (await sql.query<RedirectTarget>(FIND, [crawlId]))[0];
}
