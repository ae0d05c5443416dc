// Writing a copy. Each chunk commits together with the note of how far the copy has come.
import { CrawlfleetError } from '@crawlfleet/model';
import type { Database, Sql, Statement } from '../database.ts';
import type { Table } from './tables.ts';

const CLEARED_AT_ONCE = 5000;

export interface TableProgress {
  /** The version of the source that these rows are from. */
  stamp: string;
  rows: number;
  after: string[] | null;
}

export interface Copy {
  crawlId: number;
  wasRunning: boolean;
  run: string;
  progress: Record<string, TableProgress>;
}

/** Hands the unfinished copies that `condition` selects to `purgeCrawl`, and gives their ids. */
const discard = (condition: string): string => `
  WITH gone AS (DELETE FROM copies WHERE ${condition} RETURNING crawl_id)
  INSERT INTO crawls (id, name, state, settings) OVERRIDING SYSTEM VALUE
  SELECT crawl_id, ' deleting ' || crawl_id, 'deleting', '{}' FROM gone RETURNING id`;

export async function discardAbandonedCopies(sql: Sql): Promise<void> {
  await sql.query(discard(`touched_at < now() - interval '7 days'`));
}

/** Takes up the unfinished copy of this source, or begins one in place of any other of that name. */
export function beginCopy(database: Database, name: string, source: string, isRunning: boolean): Promise<Copy> {
  return database.transaction(async (sql) => {
    await sql.query(discard('name = $1 AND source <> $2'), [name, source]);
    const [copy] = await sql.query<Copy>(
      `INSERT INTO copies AS c (crawl_id, name, source, was_running)
       VALUES (nextval(pg_get_serial_sequence('crawls', 'id')), $1, $2, $3)
       ON CONFLICT (name) DO UPDATE SET run = excluded.run, was_running = c.was_running OR $3, touched_at = now()
       WHERE c.source = $2
       RETURNING crawl_id AS "crawlId", was_running AS "wasRunning", run, progress`,
      [name, source, isRunning],
    );
    if (!copy) throw takenOver();
    return copy;
  });
}

function takenOver(): CrawlfleetError {
  return new CrawlfleetError('copy_taken_over', 'Another copy to a crawl of this name has begun, so this one stops.');
}

/** Runs statements and saves `copy.progress`, all or nothing. Gives their rows. */
export async function writeCopy(database: Database, copy: Copy, statements: Statement[]): Promise<unknown[]> {
  return database.session(async (sql) => {
    const mine = await sql.query('SELECT FROM copies WHERE crawl_id = $1 AND run = $2', [copy.crawlId, copy.run]);
    if (mine.length === 0) throw takenOver();
    const save: Statement = [
      `WITH saved AS (UPDATE copies SET progress = $3, touched_at = now() WHERE crawl_id = $1 AND run = $2 RETURNING 1)
       SELECT require_fresh(EXISTS (SELECT FROM saved))`,
      [copy.crawlId, copy.run, JSON.stringify(copy.progress)],
    ];
    return (await sql.batch({ save, statements })).statements;
  });
}

/** `rows` selects `fields`, and `idColumn` gets the new crawl's id. `$1` and `$2` are as in a TableRule. */
export function insertFrom(table: Table, rows: string, idColumn = 'crawl_id'): string {
  const old = (column: string): string => {
    const index = table.columns.findIndex(({ name }) => name === column);
    return `v[${index + 1}]::${table.columns[index]?.type}`;
  };
  // `ids` gives both parameters a type. OFFSET 0 has each literal parsed once, not once for each column.
  return `
    WITH ids AS (SELECT $1::integer AS new, $2::integer AS old)
    INSERT INTO ${table.name} (${idColumn}, ${table.columns.map(({ name }) => `"${name}"`).join()}) OVERRIDING SYSTEM VALUE
    SELECT $1, ${table.columns.map(({ name }) => table.rewrite?.[name]?.(old) ?? old(name)).join()}
    FROM (SELECT fields::text[] AS v FROM (${rows}) given OFFSET 0) parsed`;
}

export function insertRows(table: Table, crawlId: number, sourceId: number, rows: string[]): Statement {
  const json = JSON.stringify(rows);
  if (!table.staged) {
    return [insertFrom(table, 'SELECT json_array_elements_text($3::json) AS fields'), [crawlId, sourceId, json]];
  }
  return [
    'INSERT INTO staged_rows (crawl_id, table_name, fields) SELECT $1, $2, json_array_elements_text($3::json)',
    [crawlId, table.name, json],
  ];
}

export async function clearTable(database: Database, copy: Copy, { name, staged }: Table): Promise<void> {
  const [table, only] = staged ? ['staged_rows', `AND table_name = '${name}'`] : [name, ''];
  const some = `DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM ${table} WHERE crawl_id = $1 ${only} LIMIT ${CLEARED_AT_ONCE})) RETURNING 1`;
  while ((await writeCopy(database, copy, [[some, [copy.crawlId]]])).length > 0);
}

/** The statements that make the copy a crawl. `fields` is the source's row in `crawls`. */
export function publish(copy: Copy, sourceId: number, crawls: Table, fields: string, tables: Table[]): Statement[] {
  const ids = [copy.crawlId, sourceId];
  const staged = (name: string): string =>
    `SELECT fields FROM staged_rows WHERE crawl_id = $1 AND table_name = '${name}' ORDER BY n`;
  return [
    [insertFrom(crawls, 'SELECT $3::text AS fields', 'id'), [...ids, fields]],
    [
      `UPDATE crawls SET state = 'running' WHERE id = $1 AND state = 'paused' AND reason IS NULL AND $2`,
      [copy.crawlId, copy.wasRunning],
    ],
    ...tables.filter((table) => table.staged).map((table): Statement => [insertFrom(table, staged(table.name)), ids]),
    ...['staged_rows', 'copied_segments', 'copies'].map((table): Statement => [
      `DELETE FROM ${table} WHERE crawl_id = $1`,
      [copy.crawlId],
    ]),
  ];
}
