import type { Sql } from '@crawlfleet/database';

const ALL_CRAWLS = 0;
const OF_HOST = 'host = $1 AND ($2::integer IS NULL OR crawl_id = $2)';

/** With a null crawl, for all. */
export async function insertBan(sql: Sql, host: string, crawlId: number | null): Promise<void> {
  await sql.query('INSERT INTO bans (host, crawl_id) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    host,
    crawlId ?? ALL_CRAWLS,
  ]);
}

export interface Lifted {
  bans: number;
  traps: number;
  /** A ban for all crawls remains, after one crawl's was lifted. */
  stillBanned: boolean;
}

/** With a null crawl, those of all. */
export async function liftBansAndTraps(sql: Sql, host: string, crawlId: number | null): Promise<Lifted> {
  const bans = await sql.query(`DELETE FROM bans WHERE ${OF_HOST} RETURNING host`, [host, crawlId]);
  const traps = await sql.query(`UPDATE traps SET lifted = true WHERE ${OF_HOST} AND NOT lifted RETURNING host`, [
    host,
    crawlId,
  ]);
  const remaining = await sql.query(`SELECT FROM bans WHERE host = $1 AND crawl_id = ${ALL_CRAWLS}`, [host]);
  return { bans: bans.length, traps: traps.length, stillBanned: remaining.length > 0 };
}

/** The ids of the crawls that have met the host: of all, or of the one given. */
export async function crawlsAtHost(sql: Sql, host: string, crawlId: number | null): Promise<number[]> {
  const crawls = await sql.query<{ id: number }>(`SELECT crawl_id AS id FROM queues WHERE ${OF_HOST}`, [host, crawlId]);
  return crawls.map(({ id }) => id);
}

/** With a null crawl, the ban for all, and no crawl's own. Says whether there was one. */
export async function deleteBan(sql: Sql, host: string, crawlId: number | null): Promise<boolean> {
  const statement = 'DELETE FROM bans WHERE host = $1 AND crawl_id = $2 RETURNING host';
  return (await sql.query(statement, [host, crawlId ?? ALL_CRAWLS])).length > 0;
}

/** Says whether it was in force. */
export async function markTrapLifted(sql: Sql, host: string, crawlId: number, pattern: string): Promise<boolean> {
  const statement = `UPDATE traps SET lifted = true WHERE ${OF_HOST} AND pattern = $3 AND NOT lifted RETURNING host`;
  return (await sql.query(statement, [host, crawlId, pattern])).length > 0;
}
