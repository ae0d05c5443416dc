import type { Sql } from '@crawlfleet/database';
import { toJson, type OriginState } from '@crawlfleet/model';

/**
 * Stores an origin's `login` ahead of the release, so that a crash forgets no attempt. The rest of `state` is used only
 * if the origin has no row. False if the lease is lost.
 */
export async function saveLogin(sql: Sql, leaseId: string, origin: string, state: OriginState): Promise<boolean> {
  const saved = await sql.query(
    `INSERT INTO origins AS o (host, crawl_id, origin, state)
     SELECT host, crawl_id, $2, $3::json FROM leases l
     WHERE id = $1 AND expires_at > now() AND EXISTS (SELECT FROM queues WHERE host = l.host AND crawl_id = l.crawl_id)
     ON CONFLICT (host, crawl_id, origin) DO UPDATE
       SET state = jsonb_set(o.state::jsonb, '{login}', excluded.state::jsonb -> 'login')::json
     RETURNING origin`,
    [leaseId, origin, toJson(state)],
  );
  return saved.length > 0;
}

/** Lets a password that was refused be tried again, on one host or on any. */
export async function forgetLoginAttempts(sql: Sql, crawlId: number, host: string | null): Promise<void> {
  await sql.query(
    `UPDATE origins SET state = jsonb_set(state::jsonb, '{login,attempts}', '0')::json
     WHERE crawl_id = $1 AND ($2::text IS NULL OR host = $2) AND state -> 'login' IS NOT NULL`,
    [crawlId, host],
  );
}
