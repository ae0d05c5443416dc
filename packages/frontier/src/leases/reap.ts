import type { Database } from '@crawlfleet/database';
import type { Settings } from '@crawlfleet/model';
import { delayAfterLoss } from '@crawlfleet/rules';

// A page that was read ahead may be what killed the fetcher. A batch of one has no room for that, so a parser gets the page
// through the backlog, which counts the attempts.
const REAP = `
  WITH expired AS (
    DELETE FROM leases WHERE host = ANY(ARRAY(SELECT host FROM leases WHERE expires_at <= now() FOR UPDATE SKIP LOCKED))
    RETURNING host, crawl_id, worker
  ), shrunk AS (
    UPDATE queues SET batch_size = 1 WHERE ctid = ANY(ARRAY(
      SELECT q.ctid FROM expired, LATERAL (
        SELECT ctid FROM queues WHERE host = expired.host AND crawl_id = expired.crawl_id FOR UPDATE SKIP LOCKED) q
      WHERE worker IS NOT NULL))
  )
  SELECT host, (SELECT delay_ms FROM hosts WHERE host = expired.host) AS "lastDelayMs",
    (SELECT settings -> 'delay' FROM crawls WHERE id = crawl_id) AS delay
  FROM expired WHERE worker IS NOT NULL`;

const DELAY = `
  INSERT INTO hosts AS h (host, ready_at, delay_ms)
  SELECT host, now() + "delayMs" * interval '1 ms', "delayMs" FROM json_to_recordset($1::json) AS lost (host text, "delayMs" float8)
  ON CONFLICT (host) DO UPDATE SET ready_at = greatest(h.ready_at, excluded.ready_at)`;

/** Ends offers that nobody took and leases that ran out. Returns how many a fetcher had claimed. */
export function reapLeases(database: Database): Promise<number> {
  return database.transaction(async (sql) => {
    const lost = await sql.query<{ host: string; lastDelayMs: number | null; delay: Settings['delay'] | null }>(
      REAP,
      [],
    );
    const delays = lost.map(({ host, delay, lastDelayMs }) => ({
      host,
      delayMs: delayAfterLoss(delay ?? 'auto', lastDelayMs),
    }));
    await sql.commit({ delayed: lost.length > 0 ? [DELAY, [JSON.stringify(delays)]] : [] });
    return lost.length;
  });
}
