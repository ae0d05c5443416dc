import { spendsBudget, type Outcome } from '@crawlfleet/model';
import type { Database, Sql } from '../database/database.ts';
import { decodeOutcomes, encodeOutcomes } from '../stored-json.ts';

/** Outcomes of one crawl whose bytes, if any, are in one segment. */
export interface BacklogEntry {
  id: number;
  crawlId: number;
  settingsVersion: number;
  /** How often a parser has claimed it, this time included. */
  attempts: number;
  segment: { id: number; location: string; key: string } | null;
  outcomes: Outcome[];
}

export interface NewEntry {
  crawlId: number;
  segmentId: number | null;
  outcomes: Outcome[];
}

/** A parser renews its claims well within this time. */
export const CLAIM_MS = 15_000;
export const RESEND_AFTER = `now() + interval '2 s'`;
const CLAIM_END = `now() + interval '${CLAIM_MS} ms'`;

export async function claimEntries(sql: Sql, workerId: string, ids: string[]): Promise<BacklogEntry[]> {
  const entries = await sql.query<Omit<BacklogEntry, 'outcomes'> & { outcomes: string }>(
    `UPDATE backlog b SET worker = $1, attempts = attempts + 1, resend_at = ${CLAIM_END}
     WHERE id = ANY($2::bigint[]) AND worker IS NULL AND set_config('synchronous_commit', 'off', true) = 'off'
     RETURNING id, crawl_id AS "crawlId", attempts, outcomes,
       (SELECT settings_version FROM crawls WHERE id = b.crawl_id) AS "settingsVersion",
       (SELECT json_build_object('id', id, 'location', location, 'key', key) FROM segments WHERE id = b.segment_id)
         AS segment`,
    [workerId, ids],
  );
  return entries.map((entry) => ({ ...entry, outcomes: decodeOutcomes(entry.outcomes) }));
}

export async function renewClaims(sql: Sql, workerId: string, ids: number[]): Promise<void> {
  await sql.query(
    `UPDATE backlog SET resend_at = ${CLAIM_END} WHERE id = ANY(ARRAY(
       SELECT id FROM backlog WHERE id = ANY($2::bigint[]) AND worker = $1 FOR UPDATE SKIP LOCKED))`,
    [workerId, ids],
  );
}

/** For a parser that stops: the entries were not at fault, so the attempt does not count. */
export async function handBackClaims(sql: Sql, workerId: string): Promise<void> {
  const statement = 'UPDATE backlog SET worker = NULL, attempts = attempts - 1, resend_at = now() WHERE worker = $1';
  await sql.query(statement, [workerId]);
}

/** Frees the entries whose job or parser seems lost, and gives their ids to be sent again. */
export async function overdueEntries(sql: Sql, crawlId: number | null): Promise<string[]> {
  const entries = await sql.query<{ id: string }>(
    `UPDATE backlog SET worker = NULL, resend_at = ${RESEND_AFTER} WHERE id = ANY(ARRAY(
       SELECT id FROM backlog WHERE resend_at <= now() AND ($1::integer IS NULL OR crawl_id = $1)
       ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED))
     RETURNING id::text`,
    [crawlId],
  );
  return entries.map(({ id }) => id);
}

/** Entries whose bytes the counters have already. They are due at once. */
export async function addEntries(sql: Sql, entries: NewEntry[], attempts = 0): Promise<void> {
  if (entries.length === 0) return;
  await sql.query(
    `INSERT INTO backlog (crawl_id, segment_id, new_bytes, size, pages, attempts, resend_at, outcomes)
     SELECT "crawlId", "segmentId", 0, size, pages, $2, now(), outcomes
     FROM json_to_recordset($1::json) AS entry (
       "crawlId" integer, "segmentId" bigint, size integer, pages integer, outcomes text)`,
    [JSON.stringify(entries.map((entry) => ({ ...entry, ...describe(entry.outcomes) }))), attempts],
  );
}

export function describe(outcomes: Outcome[]): { size: number; pages: number; outcomes: string } {
  return { size: outcomes.length, pages: outcomes.filter(spendsBudget).length, outcomes: encodeOutcomes(outcomes) };
}

/** Gives each outcome an entry of its own, so that one which kills parsers takes no others with it. */
export async function splitEntry(database: Database, workerId: string, entry: BacklogEntry): Promise<void> {
  const { size, pages, outcomes } = describe(entry.outcomes.slice(0, 1));
  await database.transaction(async (sql) => {
    const kept = await sql.query(
      `UPDATE backlog SET size = $3, pages = $4, outcomes = $5, worker = NULL, resend_at = now()
       WHERE id = $1 AND worker = $2 AND size = $6 RETURNING id`,
      [entry.id, workerId, size, pages, outcomes, entry.outcomes.length],
    );
    if (kept.length === 0) return;
    const shared = { crawlId: entry.crawlId, segmentId: entry.segment?.id ?? null };
    await addEntries(
      sql,
      entry.outcomes.slice(1).map((outcome) => ({ ...shared, outcomes: [outcome] })),
      entry.attempts,
    );
  });
}
