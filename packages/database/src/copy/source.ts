// Reading the crawl that is being copied.
import type { Sql } from '../database.ts';
import { COPIED_TABLES, type Table } from './tables.ts';

export const MAX_CHUNK_ROWS = 2000;
const MAX_CHUNK_BYTES = 4 << 20;

export interface Version {
  rows: number;
  /** Changes with every write to the crawl's rows in the table. */
  stamp: string;
}

export interface SourceRow {
  key: string[];
  /** An array literal, with each column as text. */
  fields: string;
}

const fieldsOf = ({ columns }: Table): string => `ARRAY[${columns.map(({ name }) => `"${name}"::text`).join()}]::text`;

/** The versions of all tables in one snapshot, with the crawl's own row. Undefined if the crawl is gone. */
export async function readVersions(
  sql: Sql,
  crawlId: number,
  crawls: Table,
): Promise<{ fields: string; versions: Record<string, Version> } | undefined> {
  const versions = ['segments', ...Object.keys(COPIED_TABLES)].map(
    (table) => `'${table}', (
      SELECT json_build_object('rows', count(*), 'stamp', count(*) || ' ' || coalesce(sum(hashtextextended(xmin::text, 0)), 0))
      FROM ${table} WHERE crawl_id = $1)`,
  );
  const [found] = await sql.query<{ fields: string; versions: Record<string, Version> }>(
    `SELECT ${fieldsOf(crawls)} AS fields, json_build_object(${versions.join()}) AS versions
     FROM crawls WHERE id = $1 AND state <> 'deleting'`,
    [crawlId],
  );
  return found;
}

/** The next rows after a key: up to `limit`, and no more than one past the limit in bytes. */
export function readRows(
  sql: Sql,
  crawlId: number,
  table: Table,
  after: string[] | null,
  limit: number,
): Promise<SourceRow[]> {
  const key = table.key.map(({ name }) => `"${name}"`).join();
  const start = table.key.map(({ type }, index) => `$${index + 3}::${type}`).join();
  return sql.query<SourceRow>(
    `SELECT key, fields FROM (
       SELECT *, row_number() OVER so_far AS n, sum(octet_length(fields)) OVER so_far - octet_length(fields) AS before
       FROM (
         SELECT ARRAY[${table.key.map(({ name }) => `"${name}"::text`).join()}] AS key, ${fieldsOf(table)} AS fields
         FROM ${table.name} WHERE crawl_id = $1 ${after ? `AND (${key}) > (${start})` : ''}
         ORDER BY ${table.key.map(({ name }) => `${table.name}."${name}"`).join()} LIMIT $2) chunk
       WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)) sized
     WHERE before < ${MAX_CHUNK_BYTES} ORDER BY n`,
    [crawlId, limit, ...(after ?? [])],
  );
}

/** Whether a fetcher or a parser holds some of the crawl's work. */
export async function isWorkedOn(sql: Sql, crawlId: number): Promise<boolean> {
  const held = await sql.query(
    `SELECT FROM leases WHERE crawl_id = $1 AND worker IS NOT NULL AND expires_at > now()
     UNION ALL SELECT FROM backlog WHERE crawl_id = $1 AND worker IS NOT NULL AND resend_at > now() LIMIT 1`,
    [crawlId],
  );
  return held.length > 0;
}
