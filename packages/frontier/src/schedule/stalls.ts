// A queue is stalled while all that it has to fetch waits for a site that is away, or for a new session.
import { NOW_MS, type Sql } from '@crawlfleet/database';
import type { TroubleReason } from '@crawlfleet/model';
import { LANE, type AwayHosts } from '@crawlfleet/rules';

export interface Stall {
  reason: TroubleReason;
  awayMs: number;
  /** On the database's clock. */
  probeAt: number;
  /** None of the host's origins is known to be well. */
  isWholeHost: boolean;
}

/** Undefined if no host is away. With `onlyFree`, those that a spent page budget holds anyway do not count. */
export async function awayHostsOf(sql: Sql, crawlId: number, onlyFree: boolean): Promise<AwayHosts | undefined> {
  const [hosts] = await sql.query<AwayHosts>(
    `SELECT count(*) FILTER (WHERE pages > 0 OR seeded) AS away, min(stalled_ms) AS "awayMs",
       (SELECT count(*) FROM queues WHERE crawl_id = $1 AND (pages > 0 OR seeded)) AS "all"
     FROM queues
     WHERE crawl_id = $1 AND stalled_by IS NOT NULL AND held_by IS NULL AND size > 0 AND (free_urls > 0 OR NOT $2)
     HAVING count(*) > 0`,
    [crawlId, onlyFree],
  );
  return hosts;
}

/** Has the URLs of one host, or of all, tried again at once, with the whole wait before them. */
export async function forgetTrouble(sql: Sql, crawlId: number, host: string | null): Promise<void> {
  await sql.query('DELETE FROM dead_proxies WHERE crawl_id = $1', [crawlId]);
  await sql.query(
    `WITH unstalled AS (
       UPDATE queues SET stalled_by = NULL, due_at = now()
       WHERE crawl_id = $1 AND stalled_by IS NOT NULL AND ($2::text IS NULL OR host = $2) RETURNING host)
     UPDATE frontier SET rank = ${NOW_MS}
     WHERE host IN (SELECT host FROM unstalled) AND crawl_id = $1 AND lane = ${LANE.retry}
       AND last_error ~ '^(site_away|signed_out):'`,
    [crawlId, host],
  );
  await sql.query(
    `UPDATE origins SET breaker_code = state -> 'breaker' ->> 'code',
       state = (state::jsonb #- '{health,trouble}' #- '{health,awaySince}' || '{"robotsDueAt": 0}')::json
     WHERE crawl_id = $1 AND breaker_code IN ('site_away', 'signed_out') AND ($2::text IS NULL OR host = $2)`,
    [crawlId, host],
  );
}
