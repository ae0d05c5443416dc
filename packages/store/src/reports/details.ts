import type { Row } from '@crawlfleet/model';
import type { Sql } from '../database/database.ts';
import { rowsById } from '../rows.ts';

export interface HostStatus {
  host: string;
  queued: number;
  pages: number;
  /** The delay in force, and the part of it that a 429 or 503 asked for. Null before the first request. */
  delayMs: number | null;
  slowdownMs: number | null;
  /** Until its next request. Null when it has none to make. */
  waitMs: number | null;
  heldBy: string | null;
  leased: boolean;
  banned: boolean;
  setAside: string | null;
}

/** One host, or the 50 with the longest queues among the crawl's first 5,000. */
export function hostsOf(sql: Sql, crawlId: number, host: string | null): Promise<HostStatus[]> {
  return sql.query<HostStatus>(
    `SELECT q.host, q.size AS queued, q.pages, h.delay_ms AS "delayMs", h.slowdown_ms AS "slowdownMs", q.held_by AS "heldBy",
       CASE WHEN q.due_at IS NOT NULL THEN extract(epoch FROM greatest(q.due_at, h.ready_at, now()) - now()) * 1000 END AS "waitMs",
       (SELECT count(*) > 0 FROM leases WHERE host = q.host AND worker IS NOT NULL) AS leased,
       (SELECT count(*) > 0 FROM bans WHERE host = q.host AND crawl_id IN (0, $1)) AS banned,
       (SELECT max(aside) FROM origins WHERE host = q.host AND crawl_id = $1) AS "setAside"
     FROM (
       SELECT * FROM (
         (SELECT * FROM queues WHERE crawl_id = $1 AND $2::text IS NULL LIMIT 5000)
         UNION ALL SELECT * FROM queues WHERE crawl_id = $1 AND host = $2) some_hosts
       ORDER BY size DESC, pages DESC, host LIMIT 50) q
     LEFT JOIN LATERAL (SELECT * FROM hosts WHERE host = q.host LIMIT 1) h ON true
     ORDER BY q.size DESC, q.pages DESC, q.host`,
    [crawlId, host],
  );
}

/** The rows with one error code, a page at a time. */
export async function failuresOf(
  sql: Sql,
  crawlId: number,
  { code, after, limit }: { code: string; after: number; limit: number },
): Promise<{ results: Row[]; next: number | null }> {
  const keys = await sql.query<{ crawlId: number; urlId: number }>(
    `SELECT crawl_id AS "crawlId", url_id AS "urlId" FROM pages
     WHERE code = $2 AND crawl_id = $1 AND url_id > $3 ORDER BY url_id LIMIT $4`,
    [crawlId, code, after, limit + 1],
  );
  const rows = await rowsById(sql, keys.slice(0, limit));
  return { results: rows.map(({ row }) => row), next: keys.length > limit ? (keys[limit - 1]?.urlId ?? null) : null };
}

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
