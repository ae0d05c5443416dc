import type { Sql } from '../database/database.ts';

/** Gives origins that were set aside, of one host or of all, a fresh start. */
export async function forgetSetAside(sql: Sql, crawlId: number, host: string | null): Promise<void> {
  await sql.query(
    `UPDATE origins SET aside = NULL, state = (state::jsonb
       || '{"aside": null, "silences": 0, "refusals": 0, "robotsFailures": 0, "robotsDueAt": 0}')::json
     WHERE crawl_id = $1 AND aside IS NOT NULL AND ($2::text IS NULL OR host = $2)`,
    [crawlId, host],
  );
}
