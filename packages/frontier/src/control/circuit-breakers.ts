import type { Sql } from '@crawlfleet/database';
import { forgetTrouble } from '../schedule/stalls.ts';

/** Closes the open circuit breakers of one host, or of all. */
export async function resetCircuitBreakers(sql: Sql, crawlId: number, host: string | null): Promise<void> {
  await forgetTrouble(sql, crawlId, host);
  await sql.query(
    `UPDATE origins SET breaker_code = NULL, state = (state::jsonb
       || '{"breaker": null, "consecutive403s": 0, "robotsFailures": 0, "robotsDueAt": 0}')::json
     WHERE crawl_id = $1 AND breaker_code IS NOT NULL AND ($2::text IS NULL OR host = $2)`,
    [crawlId, host],
  );
}

/** Has robots.txt read again before the next request to one host, or to any. */
export async function expireRobots(sql: Sql, crawlId: number, host: string | null): Promise<void> {
  await sql.query(
    `UPDATE origins SET state = (state::jsonb || '{"robotsDueAt": 0, "sitemapsQueued": false}')::json
     WHERE crawl_id = $1 AND ($2::text IS NULL OR host = $2)`,
    [crawlId, host],
  );
}

/** Ends the closure that a long Retry-After caused, for all crawls. */
export async function reopenHost(sql: Sql, host: string): Promise<void> {
  await sql.query('UPDATE hosts SET closed_until = NULL WHERE host = $1 AND closed_until IS NOT NULL', [host]);
}
