// What the source knows of hosts for all its crawls, and the copy must obey too.
import type { Sql } from '../database.ts';

const CHUNK = 2000;

async function eachChunk(
  sql: Sql,
  text: string,
  crawlId: number,
  use: (json: string) => Promise<unknown>,
): Promise<void> {
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: { host: string }[] = await sql.query(`${text} AND host > $2 ORDER BY host LIMIT ${CHUNK}`, [
      crawlId,
      after,
    ]);
    if (rows.length > 0) await use(JSON.stringify(rows));
    after = rows[CHUNK - 1]?.host;
  }
}

/** Waits that have not run out, such as a Retry-After. */
export function copyWaits(from: Sql, sourceId: number, to: Sql): Promise<void> {
  const waits = `SELECT * FROM hosts h WHERE greatest(ready_at, closed_until) > now()
    AND EXISTS (SELECT FROM queues WHERE host = h.host AND crawl_id = $1)`;
  return eachChunk(from, waits, sourceId, (json) =>
    to.query(
      `INSERT INTO hosts AS h SELECT * FROM json_populate_recordset(NULL::hosts, $1::json)
       ON CONFLICT (host) DO UPDATE SET
         ready_at = greatest(h.ready_at, excluded.ready_at), closed_until = greatest(h.closed_until, excluded.closed_until)`,
      [json],
    ),
  );
}

/** A ban from all of the source's crawls becomes one from the copy alone. */
export function copySharedBans(from: Sql, to: Sql, crawlId: number): Promise<void> {
  return eachChunk(from, 'SELECT host, banned_at FROM bans WHERE crawl_id = $1', 0, (json) =>
    to.query(
      `INSERT INTO bans (host, crawl_id, banned_at)
       SELECT host, $1, banned_at FROM json_populate_recordset(NULL::bans, $2::json) ON CONFLICT DO NOTHING`,
      [crawlId, json],
    ),
  );
}
