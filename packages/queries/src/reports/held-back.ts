import type { Crawl, Sql } from '@crawlfleet/database';
import type { StopReason } from '@crawlfleet/model';
import { counterOf } from '../counters.ts';

/** URLs that the crawl will not fetch until a setting is changed. */
export interface HeldBack {
  setting: StopReason | 'exclude';
  urls: number;
}

const WANTED = {
  seeds: 'SELECT url_id FROM seeds WHERE crawl_id = $1',
  retries: `SELECT url_id FROM pages WHERE crawl_id = $1 AND code IS NOT NULL`,
};

// A limit that is not set is null, so its comparison is never true and its subquery need not run.
const heldBack = (wanted: string): string => `
  SELECT setting, count(*) AS urls FROM (
    SELECT CASE
      WHEN u.left_out = 'excluded' THEN 'exclude'
      WHEN f.is_free IS NULL THEN NULL
      WHEN (SELECT running_ms FROM clocks WHERE crawl_id = $1) >= $2::float8 THEN 'maxTime'
      WHEN f.is_free THEN NULL
      WHEN ${counterOf('$1', 'state', 'done')} >= $3::bigint THEN 'maxPages'
      WHEN $4::bigint IS NOT NULL AND (SELECT pages FROM queues WHERE host = u.host AND crawl_id = $1) >= $4
        THEN 'maxPagesPerHost'
      WHEN $5::bigint IS NOT NULL AND (u.host IN (
        SELECT host FROM (SELECT host, sum(pages) OVER (PARTITION BY domain) AS pages FROM queues WHERE crawl_id = $1) q
        WHERE pages >= $5)) THEN 'maxPagesPerDomain'
    END AS setting
    FROM (${wanted}) wanted
    CROSS JOIN LATERAL (SELECT host, left_out FROM urls WHERE crawl_id = $1 AND id = wanted.url_id LIMIT 1) u
    LEFT JOIN LATERAL (SELECT is_free FROM frontier WHERE crawl_id = $1 AND url_id = wanted.url_id LIMIT 1) f ON true) url
  WHERE setting IS NOT NULL GROUP BY setting ORDER BY setting`;

/** Of the crawl's seeds, or of the failures that it has queued again. */
export async function heldBackUrls(sql: Sql, { id, settings }: Crawl, among: keyof typeof WANTED): Promise<HeldBack[]> {
  const limits = [settings.maxTime, settings.maxPages, settings.maxPagesPerHost, settings.maxPagesPerDomain];
  if (limits.every((limit) => limit === null) && settings.exclude.length === 0) return [];
  return sql.query<HeldBack>(heldBack(WANTED[among]), [id, ...limits]);
}
