// A job's results get their positions once, from whoever reads them. So a page that is written again keeps its place.
import type { Database, Sql } from '@crawlfleet/database';
import type { Job, StoredJob } from './jobs.ts';

export interface JobResult {
  position: number;
  sourceUrl: string;
  urlId: number | null;
  isDocument: boolean;
  /** Why it is no document. */
  code: string;
  message: string;
  fetchedAt: Date | null;
}

const CHUNK = 5000;

// In both, $2 is the last position that was given.
const COLLECT_PAGES = `
  INSERT INTO job_results (crawl_id, id, url_id, source_url, url, is_document, position)
  SELECT $1, url_id, url_id, url, url, state = 'done', $2::bigint + row_number() OVER (ORDER BY url_id) FROM (
    SELECT p.url_id, p.state, u.url FROM (
      SELECT url_id FROM pages WHERE crawl_id = $1 AND state <> 'redirected'
      EXCEPT SELECT id FROM job_results WHERE crawl_id = $1) fresh
    CROSS JOIN LATERAL (SELECT url_id, state FROM pages WHERE crawl_id = $1 AND url_id = fresh.url_id LIMIT 1) p
    CROSS JOIN LATERAL (SELECT url, kind FROM urls WHERE crawl_id = $1 AND id = fresh.url_id LIMIT 1) u
    WHERE u.kind = 'page' ORDER BY p.url_id LIMIT ${CHUNK}) found
  RETURNING 1`;

// The key is made as urlKey does. Once the job is over ($3), a URL with no outcome is an error.
const COLLECT_BATCH = `
  WITH settled AS (
    SELECT r.id, final.url_id, row_number() OVER (ORDER BY r.id) AS n,
      coalesce(final.state = 'done' OR (final.state = 'failed' AND final.code = 'http_' || final.status), false) AS is_document
    FROM job_results r LEFT JOIN LATERAL (
      WITH RECURSIVE hop (url_id, n) AS (
        SELECT id, 0 FROM urls
        WHERE key = left(encode(sha256(convert_to(r.crawl_id || ' ' || r.url, 'UTF8')), 'hex'), 32)::uuid
        UNION ALL
        SELECT (SELECT links[1] FROM pages WHERE crawl_id = $1 AND url_id = hop.url_id AND state = 'redirected'), n + 1
        FROM hop WHERE url_id IS NOT NULL AND n < 30)
      SELECT last.url_id, p.state, p.code, p.status
      FROM (SELECT url_id FROM hop WHERE url_id IS NOT NULL ORDER BY n DESC LIMIT 1) last
      LEFT JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = last.url_id LIMIT 1) p ON true) final ON true
    WHERE r.crawl_id = $1 AND r.position IS NULL AND (final.state <> 'redirected' OR $3::boolean)
    ORDER BY r.id LIMIT ${CHUNK})
  UPDATE job_results r SET position = $2::bigint + n, url_id = settled.url_id, is_document = settled.is_document
  FROM settled WHERE r.crawl_id = $1 AND r.id = settled.id RETURNING 1`;

/** Gives positions to the outcomes that have come. `isOver` must have been read before. */
export async function collectResults(database: Database, { crawlId, kind }: StoredJob, isOver: boolean): Promise<void> {
  async function collect(sql: Sql): Promise<number> {
    const [job] = await sql.query<{ last: number }>(
      'SELECT last_position AS last FROM jobs WHERE crawl_id = $1 FOR UPDATE',
      [crawlId],
    );
    if (!job) return 0;
    const { length } = await (kind === 'crawl'
      ? sql.query(COLLECT_PAGES, [crawlId, job.last])
      : sql.query(COLLECT_BATCH, [crawlId, job.last, isOver]));
    if (length > 0)
      await sql.query('UPDATE jobs SET last_position = $2 WHERE crawl_id = $1', [crawlId, job.last + length]);
    return length;
  }
  while ((await database.transaction(collect)) === CHUNK);
}

export interface ResultRange {
  after: number;
  limit: number;
  /** Documents or errors alone. */
  isDocument?: boolean;
}

export function readResults(sql: Sql, crawlId: number, range: ResultRange): Promise<JobResult[]> {
  return sql.query<JobResult>(
    `SELECT r.position, source_url AS "sourceUrl", r.url_id AS "urlId", is_document AS "isDocument",
       p.fetched_at AS "fetchedAt",
       coalesce(p.code, CASE p.state WHEN 'skipped' THEN 'type_not_accepted' ELSE 'not_fetched' END) AS code,
       coalesce(p.message, CASE p.state WHEN 'skipped' THEN 'Its type, ' || coalesce(p.content_type, 'none') || ', is not read.'
         ELSE 'The job ended without having fetched it.' END) AS message
     FROM job_results r
     LEFT JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = r.url_id LIMIT 1) p ON true
     WHERE r.crawl_id = $1 AND r.position > $2 AND ($4::boolean IS NULL OR is_document = $4)
     ORDER BY r.position LIMIT $3`,
    [crawlId, range.after, range.limit, range.isDocument ?? null],
  );
}

/** `total` counts the documents that there are, and while the job runs those that may still come. */
export async function countJobResults(
  sql: Sql,
  { crawlId, kind, pageLimit }: Pick<Job, 'kind' | 'pageLimit'> & { crawlId: number },
  isOver: boolean,
): Promise<{ completed: number; total: number }> {
  const [{ completed, waiting } = { completed: 0, waiting: 0 }] = await sql.query<{
    completed: number;
    waiting: number;
  }>(
    `SELECT count(*) FILTER (WHERE is_document) AS completed,
       ${kind === 'crawl' ? '(SELECT count(*) FROM frontier WHERE crawl_id = $1)' : 'count(*) - count(position)'} AS waiting
     FROM job_results WHERE crawl_id = $1`,
    [crawlId],
  );
  return {
    completed,
    total: isOver ? completed : Math.max(completed, Math.min(completed + waiting, pageLimit ?? Infinity)),
  };
}
