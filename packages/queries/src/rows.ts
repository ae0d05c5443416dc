import { urlKey, type Sql } from '@crawlfleet/database';
import { ROW_COLUMNS, type Change, type Rendering, type Row, type Span, type UrlState } from '@crawlfleet/model';
import { MAX_URL_BYTES } from '@crawlfleet/url';
import { ROW_KIND } from './kinds.ts';

/** Where a page's raw bytes are. */
export interface RecordLocation extends Span {
  location: string;
  key: string;
}

export interface StoredRow {
  crawlId: number;
  urlId: number;
  crawl: string;
  row: Row;
  /** Null when the page has no body, or its bytes were dropped. */
  record: RecordLocation | null;
  /** See `positions.ts`. */
  position: number | null;
  links?: string[];
}

export interface RowFilter {
  states?: UrlState[];
  host?: string;
  changes?: Change[];
}

type Selected = Omit<StoredRow, 'row'> & Omit<Row, 'fetchedAt'> & { fetchedAt: Date | null };

/** A URL's id, and about how many bytes its row takes beyond the short columns. */
export interface SizedId {
  urlId: number;
  size: number;
}

export const MAX_ROWS_IN_READ = 1000;
const MAX_BYTES_IN_READ = 8 << 20;

export interface ReadOptions {
  links: boolean;
  /** Fewer rows at a time than usual, and fewer bytes in proportion. */
  batchRows?: number;
}

/**
 * SQL for the `size` of a row of `pages`. `pg_column_size` would give the compressed size, which may be a hundredth.
 * A link counts as the longest URL, since measuring it would cost as much as reading it.
 */
export function sizeSql({ links }: { links: boolean }): string {
  const json = 'coalesce(octet_length(fields::text), 0)::bigint + coalesce(octet_length(data::text), 0)';
  return links ? `${json} + cardinality(links)::bigint * ${MAX_URL_BYTES}` : json;
}

/** From `urls u` and `pages p`. A queued URL has no page. */
const FIELD_SQL: Record<keyof Row, string> = {
  url: 'u.url',
  state: "coalesce(p.state, 'queued')",
  status: 'p.status',
  title: 'p.title',
  depth: 'u.depth',
  referrer: '(SELECT url FROM urls WHERE crawl_id = u.crawl_id AND id = u.referrer_id)',
  contentType: 'p.content_type',
  charset: 'p.charset',
  charsetSource: 'p.charset_source',
  bytes: 'p.bytes',
  truncated: 'coalesce(p.truncated, false)',
  fetchedAt: 'p.fetched_at',
  attempts: 'coalesce(p.attempts, (SELECT attempts FROM frontier WHERE crawl_id = u.crawl_id AND url_id = u.id), 0)',
  location: 'p.location',
  error: "p.code || ': ' || p.message",
  canonical: 'p.canonical',
  lang: 'p.lang',
  digest: 'p.digest',
  change: 'p.change',
  fields: 'p.fields',
  data: 'p.data',
  dataError: 'p.data_error',
  rendered: 'coalesce(p.rendered, false)',
  noindex: 'coalesce(p.noindex, false)',
  description: 'p.description',
  kind: ROW_KIND,
};

/** SQL for the `RecordLocation` of `pages p`. */
export const RECORD_SQL = `(
  SELECT json_build_object('location', location, 'key', key, 'offset', p.span_offset, 'length', p.span_length)
  FROM segments WHERE id = p.segment_id)`;

// LIMIT keeps each join a lookup by key, whatever the planner thinks of the tables' sizes.
const ROWS_BY_ID = `
  SELECT u.crawl_id AS "crawlId", u.id AS "urlId", (SELECT name FROM crawls WHERE id = u.crawl_id) AS crawl,
         ${RECORD_SQL} AS record,
         p.position, ${ROW_COLUMNS.map((name) => `${FIELD_SQL[name]} AS "${name}"`).join(', ')}
  FROM unnest($1::integer[], $2::bigint[]) WITH ORDINALITY AS wanted (crawl_id, id, position)
  CROSS JOIN LATERAL (
    SELECT * FROM urls WHERE crawl_id = wanted.crawl_id AND id = wanted.id AND left_out IS NULL LIMIT 1) u
  LEFT JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = u.crawl_id AND url_id = u.id LIMIT 1) p ON true
  ORDER BY wanted.position`;

/** In the order of the keys. A key that names no row gives nothing. */
export async function rowsById(sql: Sql, keys: { crawlId: number; urlId: number }[]): Promise<StoredRow[]> {
  if (keys.length === 0) return [];
  const selected = await sql.query<Selected>(ROWS_BY_ID, [
    keys.map((key) => key.crawlId),
    keys.map((key) => key.urlId),
  ]);
  return selected.map(({ crawlId, urlId, crawl, record, position, ...row }) => ({
    crawlId,
    urlId,
    crawl,
    record,
    position,
    row: { ...row, fetchedAt: row.fetchedAt?.toISOString() ?? null },
  }));
}

export async function rowByUrl(sql: Sql, crawlId: number, normalUrl: string): Promise<StoredRow | undefined> {
  const keys = await sql.query<{ crawlId: number; urlId: number }>(
    'SELECT crawl_id AS "crawlId", id AS "urlId" FROM urls WHERE key = $1',
    [urlKey(crawlId, normalUrl)],
  );
  return (await rowsById(sql, keys))[0];
}

/** Each page's links in document order, those that were left out too. */
export async function linksById(sql: Sql, crawlId: number, urlIds: number[]): Promise<Map<number, string[]>> {
  const pages = await sql.query<{ urlId: number; links: string[] }>(
    `SELECT url_id AS "urlId", to_json(ARRAY(
       SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = link.id)
       FROM unnest(links) WITH ORDINALITY AS link (id, position) ORDER BY position)) AS links
     FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])`,
    [crawlId, urlIds],
  );
  return new Map(pages.map((page) => [page.urlId, page.links]));
}

/** Empty for a page that was in no browser. */
export async function renderingById(sql: Sql, crawlId: number, urlId: number): Promise<Rendering> {
  const [page] = await sql.query<{ rendering: Rendering | null }>(
    'SELECT rendering FROM pages WHERE crawl_id = $1 AND url_id = $2',
    [crawlId, urlId],
  );
  return page?.rendering ?? {};
}

/** A crawl's rows in the order of discovery. It pages by key, so no long snapshot holds back vacuum. */
export async function* streamRows(
  sql: Sql,
  crawlId: number,
  filter: RowFilter,
  options: ReadOptions = { links: false },
): AsyncIterable<StoredRow[]> {
  for await (const [after, last] of idRanges(sql, crawlId, MAX_ROWS_IN_READ)) {
    const ids = await idsBetween(sql, crawlId, after, last, filter, options);
    for await (const read of readInBatches(sql, crawlId, ids, options)) {
      // A URL may have changed its state between the two queries.
      const rows = read.filter(({ row }) => filter.states?.includes(row.state) ?? true);
      if (rows.length > 0) yield rows;
    }
  }
}

/** The rows in order, a bounded number of bytes at a time. A row that is larger than the bound comes alone. */
export async function* readInBatches(
  sql: Sql,
  crawlId: number,
  ids: SizedId[],
  options: ReadOptions,
): AsyncIterable<StoredRow[]> {
  for (const batch of splitBySize(ids, options.batchRows)) {
    const rows = await rowsById(
      sql,
      batch.map(({ urlId }) => ({ crawlId, urlId })),
    );
    yield options.links ? await withLinks(sql, crawlId, rows) : rows;
  }
}

export function* splitBySize<Sized extends SizedId>(ids: Sized[], maxRows = MAX_ROWS_IN_READ): Iterable<Sized[]> {
  const maxBytes = (MAX_BYTES_IN_READ * maxRows) / MAX_ROWS_IN_READ;
  let batch: Sized[] = [];
  let bytes = 0;
  for (const id of ids) {
    if (batch.length === maxRows || (batch.length > 0 && bytes + id.size > maxBytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(id);
    bytes += id.size;
  }
  if (batch.length > 0) yield batch;
}

async function withLinks(sql: Sql, crawlId: number, rows: StoredRow[]): Promise<StoredRow[]> {
  const links = await linksById(
    sql,
    crawlId,
    rows.map(({ urlId }) => urlId),
  );
  return rows.map((row) => ({ ...row, links: links.get(row.urlId) ?? [] }));
}

export async function lastUrlId(sql: Sql, crawlId: number): Promise<number> {
  const [crawl] = await sql.query<{ id: number }>('SELECT last_url_id AS id FROM crawls WHERE id = $1', [crawlId]);
  return crawl?.id ?? 0;
}

/**
 * All of a crawl's URL ids in ranges, those that it gets meanwhile too. A range bounds a statement's work under any plan.
 * `ORDER BY ... LIMIT` does not: without fresh statistics, Postgres reads and sorts all later rows each time.
 */
export async function* idRanges(sql: Sql, crawlId: number, size: number): AsyncIterable<[after: number, last: number]> {
  for (let after = 0, end = 0; after < end || after < (end = await lastUrlId(sql, crawlId)); after += size)
    yield [after, after + size];
}

function idsBetween(
  sql: Sql,
  crawlId: number,
  after: number,
  last: number,
  filter: RowFilter,
  options: { links: boolean },
): Promise<SizedId[]> {
  return sql.query<SizedId>(
    `SELECT u.id AS "urlId", coalesce(${sizeSql(options)}, 0) AS size FROM urls u
     LEFT JOIN LATERAL (
       SELECT state, change, fields, data, links FROM pages WHERE crawl_id = $1 AND url_id = u.id LIMIT 1) p ON true
     WHERE u.crawl_id = $1 AND u.id > $2 AND u.id <= $3 AND u.left_out IS NULL
       AND ($4::text IS NULL OR u.host = $4)
       AND ($5::text[] IS NULL OR coalesce(p.state, 'queued') = ANY($5))
       AND ($6::text[] IS NULL OR p.change = ANY($6))
     ORDER BY u.id`,
    [crawlId, after, last, filter.host ?? null, filter.states ?? null, filter.changes ?? null],
  );
}
