import type { Database, Sql, Statement, WorkerIdentity } from '@crawlfleet/database';
import type { HookFacts, Outcome } from '@crawlfleet/model';
import { pluginOf } from '@crawlfleet/queries';
import { reservesBudget } from '@crawlfleet/rules';
import { parseRequest, REQUEST_OF_URL } from '../requests.ts';

interface Claimed {
  id: number;
  crawlId: number;
  settingsVersion: number;
  /** How many recrawls the crawl has begun. */
  round: number;
  /** The crawl's, when the entry was claimed. */
  plugin: string | null;
  /** How often a parser has claimed it, this time included. */
  attempts: number;
  segment: { id: number; location: string; key: string } | null;
}

/** Outcomes of one crawl whose bytes, if any, are in one segment. */
export type PagesEntry = Claimed & { type: 'pages'; items: Outcome[] };
/** Recorded pages in one segment, whose text is yet to be indexed. */
export type TextEntry = Claimed & { type: 'text'; items: { urlId: number }[] };
export type BacklogEntry = PagesEntry | TextEntry;

type Contents = Pick<PagesEntry, 'type' | 'items'> | Pick<TextEntry, 'type' | 'items'>;

/** What it takes to send an entry to a parser. */
export interface EntryAddress {
  id: string;
  plugin: string | null;
}

export type NewEntry = Contents & { crawlId: number; segmentId: number | null };

/** A parser renews its claims well within this time. */
export const CLAIM_MS = 15_000;
export const RESEND_AFTER = `now() + interval '2 s'`;
const CLAIM_END = `now() + interval '${CLAIM_MS} ms'`;

/** A crawl's plug-in may have changed since its job was sent, so that is checked here too. */
export async function claimEntries(
  sql: Sql,
  parser: Pick<WorkerIdentity, 'id' | 'plugins'>,
  ids: string[],
): Promise<BacklogEntry[]> {
  const entries = await sql.query<Omit<BacklogEntry, 'items'> & { items: string }>(
    `UPDATE backlog b SET worker = $1, attempts = attempts + 1, resend_at = ${CLAIM_END}
     WHERE id = ANY($2::bigint[]) AND worker IS NULL AND set_config('synchronous_commit', 'off', true) = 'off'
       AND coalesce(${pluginOf('b.crawl_id')}, '') = ANY($3::text[])
     RETURNING id, crawl_id AS "crawlId", attempts, type, items, ${pluginOf('b.crawl_id')} AS plugin,
       (SELECT settings_version FROM crawls WHERE id = b.crawl_id) AS "settingsVersion",
       (SELECT round FROM crawls WHERE id = b.crawl_id) AS round,
       (SELECT json_build_object('id', id, 'location', location, 'key', key) FROM segments WHERE id = b.segment_id)
         AS segment`,
    [parser.id, ids, ['', ...parser.plugins]],
  );
  return entries.map((entry) => ({ ...entry, items: JSON.parse(entry.items) }) as BacklogEntry);
}

/** By URL id. */
export async function hookFactsOf(sql: Sql, { crawlId, items }: PagesEntry): Promise<Map<number, HookFacts>> {
  const urls = await sql.query<{ id: number; depth: number; details: string | null }>(
    `SELECT id, depth, ${REQUEST_OF_URL} AS details FROM urls u WHERE crawl_id = $1 AND id = ANY($2::bigint[])`,
    [crawlId, items.map(({ urlId }) => urlId)],
  );
  return new Map(
    urls.map(({ id, depth, details }) => {
      const { userData, chain } = parseRequest(details) ?? {};
      return [id, { depth, userData, chain }];
    }),
  );
}

export async function renewClaims(sql: Sql, workerId: string, ids: number[]): Promise<void> {
  await sql.query(
    `UPDATE backlog SET resend_at = ${CLAIM_END} WHERE id = ANY(ARRAY(
       SELECT id FROM backlog WHERE id = ANY($2::bigint[]) AND worker = $1 FOR UPDATE SKIP LOCKED))`,
    [workerId, ids],
  );
}

/** Frees entries that were not at fault, so the attempt does not count. */
export const HAND_BACK = 'UPDATE backlog SET worker = NULL, attempts = attempts - 1, resend_at = now()';

/** All of a parser's claims, or only that on one entry. */
export async function handBackClaims(sql: Sql, workerId: string, id: number | null = null): Promise<void> {
  await sql.query(`${HAND_BACK} WHERE worker = $1 AND ($2::bigint IS NULL OR id = $2)`, [workerId, id]);
}

/** Frees one plug-in's entries whose job or parser seems lost, and gives them to be sent again. */
export async function overdueEntries(sql: Sql, crawlId: number | null, plugin: string | null): Promise<EntryAddress[]> {
  const entries = await sql.query<{ id: string }>(
    `UPDATE backlog SET worker = NULL, resend_at = ${RESEND_AFTER} WHERE id = ANY(ARRAY(
       SELECT id FROM backlog b WHERE resend_at <= now() AND ($1::integer IS NULL OR crawl_id = $1)
         AND ${pluginOf('b.crawl_id')} IS NOT DISTINCT FROM $2::text
       ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED))
     RETURNING id::text`,
    [crawlId, plugin],
  );
  return entries.map(({ id }) => ({ id, plugin }));
}

/** Entries whose bytes the counters have already. They are due at once. */
export async function addEntries(sql: Sql, entries: NewEntry[], attempts = 0): Promise<void> {
  if (entries.length > 0) await sql.query(...insertEntries(entries, attempts, 'now()'));
}

/** `resendAt` is SQL. */
export function insertEntries(entries: NewEntry[], attempts: number, resendAt: string): Statement<EntryAddress> {
  return [
    `INSERT INTO backlog (crawl_id, segment_id, new_bytes, size, pages, attempts, resend_at, type, items)
     SELECT "crawlId", "segmentId", 0, size, pages, $2, ${resendAt}, type, items
     FROM json_to_recordset($1::json) AS entry (
       "crawlId" integer, "segmentId" bigint, size integer, pages integer, type text, items text)
     RETURNING id::text, ${pluginOf('backlog.crawl_id')} AS plugin`,
    [JSON.stringify(entries.map((entry) => ({ ...entry, ...describe(entry) }))), attempts],
  ];
}

/** The columns of an entry. `items` is text, since Postgres's JSON could not hold a NUL. */
export function describe({ type, items }: Contents): { size: number; pages: number; items: string } {
  const pages = type === 'pages' ? items.filter(reservesBudget).length : 0;
  return { size: items.length, pages, items: JSON.stringify(items) };
}

/** Gives each item an entry of its own, so that one which kills parsers takes no others with it. */
export async function splitEntry(database: Database, workerId: string, entry: BacklogEntry): Promise<void> {
  const { id, crawlId, type, segment } = entry;
  const parts = entry.items.map(
    (item) => ({ crawlId, segmentId: segment?.id ?? null, type, items: [item] }) as NewEntry,
  );
  const { size, pages, items } = describe(parts[0] ?? entry);
  await database.transaction(async (sql) => {
    const kept = await sql.query(
      `UPDATE backlog SET size = $3, pages = $4, items = $5, worker = NULL, resend_at = now()
       WHERE id = $1 AND worker = $2 AND size = $6 RETURNING id`,
      [id, workerId, size, pages, items, parts.length],
    );
    if (kept.length > 0) await addEntries(sql, parts.slice(1), entry.attempts);
  });
}
