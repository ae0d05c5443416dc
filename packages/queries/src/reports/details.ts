import type { Sql } from '@crawlfleet/database';

/** The first seeds, those that brought no page before those that did. */
export async function someSeeds(sql: Sql, crawlId: number, limit: number): Promise<string[]> {
  const seeds = await sql.query<{ url: string }>(
    `SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = s.url_id) AS url
     FROM (SELECT url_id FROM seeds WHERE crawl_id = $1 ORDER BY url_id LIMIT 1000) s
     ORDER BY (SELECT state = 'done' FROM pages WHERE crawl_id = $1 AND url_id = s.url_id) IS TRUE, url_id LIMIT $2`,
    [crawlId, limit],
  );
  return seeds.map(({ url }) => url);
}

export interface LeftOutHost {
  host: string;
  urls: number;
  /** The narrowest scope that would take it in. */
  scope: 'host' | 'domain' | 'all';
}

export function mostLeftOutHosts(sql: Sql, crawlId: number, limit: number): Promise<LeftOutHost[]> {
  return sql.query<LeftOutHost>(
    `SELECT host, urls, CASE
       WHEN EXISTS (SELECT FROM roots WHERE crawl_id = $1 AND domain = l.domain AND l.host IN (site, 'www.' || site)) THEN 'host'
       WHEN EXISTS (SELECT FROM roots WHERE crawl_id = $1 AND domain = l.domain) THEN 'domain' ELSE 'all' END AS scope
     FROM (SELECT * FROM left_out_hosts WHERE crawl_id = $1 AND urls > 0 ORDER BY urls DESC, host LIMIT $2) l
     ORDER BY urls DESC, host`,
    [crawlId, limit],
  );
}
