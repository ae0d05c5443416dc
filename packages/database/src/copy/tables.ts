// What a copy does with each table that has a crawl_id. Columns and keys come from the catalog.
import type { Sql } from '../database.ts';

export interface TableRule {
  /** SQL for a column's new value, given SQL for any column's old one. `$1` is the new crawl's id, `$2` the old one's. */
  rewrite?: Record<string, (old: (column: string) => string) => string>;
  /** Columns that take their defaults. Identity and generated columns always do. */
  omit?: string[];
  /** Workers read the table without looking for the crawl, so its rows must appear with the crawl. */
  staged?: boolean;
}

// A page goes on naming a segment that --keep-bytes has dropped. No segment has the id 0.
const segmentIn =
  (name: string) =>
  (old: (column: string) => string): string => `
  CASE WHEN ${old(name)} IS NOT NULL THEN
    coalesce((SELECT id FROM copied_segments WHERE crawl_id = $1 AND source_id = ${old(name)}), 0) END`;
const segmentId = segmentIn('segment_id');

// As crawlLexeme does.
const terms = (old: (column: string) => string): string =>
  `ts_delete(${old('terms')}, '#' || $2) || array_to_tsvector(ARRAY['#' || $1])`;

/** In the order of copying. Segments come before them all, with their bytes. */
export const COPIED_TABLES: Record<string, TableRule> = {
  // As urlKey does.
  urls: {
    rewrite: { key: (old) => `left(encode(sha256(convert_to($1 || ' ' || ${old('url')}, 'UTF8')), 'hex'), 32)::uuid` },
  },
  requests: {},
  pages: { rewrite: { segment_id: segmentId } },
  changes: {
    rewrite: { before_segment_id: segmentIn('before_segment_id'), after_segment_id: segmentIn('after_segment_id') },
  },
  search_entries: { rewrite: { terms } },
  text_entries: { rewrite: { terms } },
  frontier: {},
  queues: {},
  origins: {},
  origin_pairs: {},
  domain_cookies: {},
  seeds: {},
  seed_origins: {},
  roots: {},
  left_out_hosts: {},
  rechecks: {},
  bans: {},
  traps: {},
  samples: {},
  clocks: {},
  webhooks: { omit: ['claim', 'worker', 'claimed_until'] },
  webhook_events: {},
  webhook_attempts: {},
  // The two crawls number their next pages differently, so neither may take the other's cursors.
  page_positions: { omit: ['token'] },
  renders: { rewrite: { segment_id: segmentId } },
  backlog: { staged: true, omit: ['worker'], rewrite: { segment_id: segmentId, resend_at: () => 'now()' } },
  bulk_tasks: { staged: true },
  counters: { staged: true },
  deltas: { staged: true },
};

/** With the reason for each. */
export const TABLES_NOT_COPIED: Record<string, string> = {
  leases: "They are held by the source's fetchers. A leased URL is still in the frontier.",
  dead_proxies: 'The fetchers of the copy find out for themselves.',
  link_indexes: 'The copy builds its own index of links, when it needs one.',
  link_buckets: 'They are part of the index of links.',
  stale_link_blocks: 'They are part of the index of links.',
  jobs: 'A copy is an ordinary crawl, which does not expire.',
  job_results: 'They are part of a job.',
  copies: 'It describes a copy, not a crawl.',
  copied_segments: 'It describes a copy, not a crawl.',
  staged_rows: 'It describes a copy, not a crawl.',
};

export interface Table extends TableRule {
  name: string;
  /** Those that travel, which crawl_id does not. */
  columns: { name: string; type: string }[];
  /** What orders one crawl's rows. */
  key: { name: string; type: string }[];
}

const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS type, attidentity <> '' OR attgenerated <> '' AS "isMade",
    (SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p') AS "keyAt"
  FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attname <> 'crawl_id'
  ORDER BY "keyAt", attnum`;

export async function describeTable(sql: Sql, name: string, rule: TableRule = {}): Promise<Table> {
  const all = await sql.query<{ name: string; type: string; isMade: boolean; keyAt: number | null }>(COLUMNS, [name]);
  const key = all.filter(({ keyAt }) => keyAt !== null);
  return {
    ...rule,
    name,
    columns: all.filter((column) => !column.isMade && !rule.omit?.includes(column.name)),
    key: key.length > 0 ? key : [{ name: 'ctid', type: 'tid' }],
  };
}
