import type { Sql } from '../database/database.ts';

// A lost fetcher's last request may have ended a moment ago, so its host waits one full delay.
const REAP = `
  WITH expired AS (
    DELETE FROM leases WHERE host = ANY(ARRAY(SELECT host FROM leases WHERE expires_at <= now() FOR UPDATE SKIP LOCKED))
    RETURNING host, crawl_id, worker
  ), lost AS (
    SELECT host, coalesce((
      SELECT CASE WHEN settings ->> 'delay' <> 'auto' THEN (settings ->> 'delay')::float8 END
      FROM crawls WHERE id = crawl_id), 500) AS delay_ms
    FROM expired WHERE worker IS NOT NULL
  ), delayed AS (
    INSERT INTO hosts AS h (host, ready_at, delay_ms) SELECT host, now() + delay_ms * interval '1 ms', delay_ms FROM lost
    ON CONFLICT (host) DO UPDATE SET ready_at = greatest(h.ready_at, excluded.ready_at, now() + h.delay_ms * interval '1 ms')
  )
  SELECT count(*) FROM lost`;

/** Ends offers that nobody took and leases that ran out. Returns how many a fetcher had claimed. */
export async function reapLeases(sql: Sql): Promise<number> {
  const [lost] = await sql.query<{ count: number }>(REAP);
  return lost?.count ?? 0;
}
