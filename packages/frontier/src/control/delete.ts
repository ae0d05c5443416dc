import { checkpointIfDue, lockCrawl, type Crawl, type Database, type Parameter, type Sql } from '@crawlfleet/database';
import type { SegmentKey } from '@crawlfleet/model';
import { idRanges } from '@crawlfleet/queries';
import { withdrawDelay } from '../leases/pace.ts';

const CHUNK = 5000;

/** The embedded database is read-only while its disk is full. */
const READ_WRITE = 'SET TRANSACTION READ WRITE';

// The pages leave search first. The frontier and the renders follow: a batch that is still out can then deliver nothing.
const TABLES_BEFORE_BYTES = ['search_entries', 'frontier', 'renders', 'queues', 'deltas', 'backlog'];

const TABLES_AFTER_BYTES = [
  'jobs',
  'job_results',
  'webhooks',
  'webhook_events',
  'webhook_attempts',
  'bulk_tasks',
  'rechecks',
  // Once this row is gone, nothing is added to the next two tables.
  'link_indexes',
  'stale_link_blocks',
  'link_buckets',
  'text_entries',
  'pages',
  'changes',
  'page_positions',
  'requests',
  'urls',
  'seeds',
  'seed_origins',
  'roots',
  'left_out_hosts',
  'origins',
  'origin_pairs',
  'domain_cookies',
  'dead_proxies',
  'traps',
  'bans',
  'counters',
  'samples',
  'clocks',
  'copied_segments',
  'staged_rows',
];

/** The tables that may have a row for each URL, and the column of its id. */
const URL_ID_COLUMNS: Record<string, string> = {
  search_entries: 'url_id',
  frontier: 'url_id',
  rechecks: 'url_id',
  text_entries: 'url_id',
  pages: 'url_id',
  requests: 'url_id',
  urls: 'id',
  seeds: 'url_id',
};

export type DeleteBytes = (segments: SegmentKey[]) => Promise<unknown>;

/** Hides the crawl and frees its name at once, then removes its rows and bytes. Run again, it finishes what is left. */
export async function deleteCrawl(
  database: Database,
  { id }: Pick<Crawl, 'id'>,
  deleteBytes: DeleteBytes,
): Promise<void> {
  await database.transaction(async (sql) => {
    if (database.embedded) await sql.query(READ_WRITE);
    const crawl = await lockCrawl(sql, id);
    if (!crawl) return;
    await withdrawDelay(sql, crawl);
    await sql.query(`UPDATE crawls SET state = 'deleting', name = ' deleting ' || id || ' ' || name WHERE id = $1`, [
      id,
    ]);
  });
  await purgeCrawl(database.embedded ? inLittleRoom(database) : database, id, deleteBytes);
}

/** Statements that may write on a full disk. Checkpoints between them let the log reuse its files. */
function inLittleRoom(database: Database): Sql {
  return {
    async query<Result>(text: string, parameters?: Parameter[]): Promise<Result[]> {
      await checkpointIfDue(database);
      return database.transaction(async (sql) => {
        await sql.query(READ_WRITE);
        return sql.query<Result>(text, parameters);
      });
    },
  };
}

export async function purgeCrawl(sql: Sql, crawlId: number, deleteBytes: DeleteBytes): Promise<void> {
  for (const table of TABLES_BEFORE_BYTES) await emptyTable(sql, crawlId, table);
  // On a full disk, this makes the room that the log needs for the largest tables.
  await purgeSegments(sql, crawlId, deleteBytes);
  for (const table of TABLES_AFTER_BYTES) await emptyTable(sql, crawlId, table);
  // A copy that was under way may have added more.
  await purgeSegments(sql, crawlId, deleteBytes);
  await sql.query('DELETE FROM crawls WHERE id = $1', [crawlId]);
}

async function purgeSegments(sql: Sql, crawlId: number, deleteBytes: DeleteBytes): Promise<void> {
  for (;;) {
    const segments = await sql.query<SegmentKey>('SELECT location, key FROM segments WHERE crawl_id = $1 LIMIT 500', [
      crawlId,
    ]);
    if (segments.length === 0) break;
    await deleteBytes(segments);
    await sql.query('DELETE FROM segments WHERE key = ANY($1::text[])', [segments.map(({ key }) => key)]);
  }
}

async function emptyTable(sql: Sql, crawlId: number, table: string): Promise<void> {
  const id = URL_ID_COLUMNS[table];
  // By range where the table is large, since each statement below passes over all the rows that were deleted before it.
  if (id) {
    for await (const range of idRanges(sql, crawlId, CHUNK))
      await sql.query(`DELETE FROM ${table} WHERE crawl_id = $1 AND ${id} > $2 AND ${id} <= $3`, [crawlId, ...range]);
  }
  const statement = `WITH gone AS (
      DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE crawl_id = $1 LIMIT ${CHUNK}))
      RETURNING 1)
    SELECT FROM gone LIMIT 1`;
  const remains = `SELECT FROM ${table} WHERE crawl_id = $1 LIMIT 1`;
  while ((await sql.query(statement, [crawlId])).length > 0 || (await sql.query(remains, [crawlId])).length > 0);
}
