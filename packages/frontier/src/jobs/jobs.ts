// A job is a crawl that was started through Firecrawl's API, with what that API must remember of it.
import type { Crawl, Sql } from '@crawlfleet/database';
import { isTrouble, reasonPhrase, type Header } from '@crawlfleet/model';

const KEPT_MS = 24 * 3_600_000;
/** Past this many, sitemaps and feeds do spend a job's limit, so that a site cannot make it endless. */
const MAX_FREE_SITEMAPS = 1000;

export const JOB_EVENTS = ['started', 'page', 'completed', 'failed'] as const;
export type JobEvent = (typeof JOB_EVENTS)[number];
export type JobStatus = 'scraping' | 'completed' | 'failed' | 'cancelled';

export interface Job {
  id: string;
  kind: 'crawl' | 'batch_scrape';
  /** What its documents hold. */
  options: unknown;
  pageLimit: number | null;
  /** If the crawl's setting is changed to another URL, the headers do not go there. */
  webhook: { url: string; headers: Header[]; metadata: Record<string, unknown>; events: JobEvent[] } | null;
}

export interface StoredJob extends Job {
  crawlId: number;
  announced: number;
  isAnnouncing: boolean;
  /** Whether events of it wait to be delivered. */
  hasEvents: boolean;
  expiresAt: Date;
}

/** A URL of a batch, as it was asked for and in its normal form. */
export interface AskedUrl {
  sourceUrl: string;
  url: string;
}

// A crawl with no URL is one whose server died before it had stored the seeds.
const EXPIRES_AT = `interval '${KEPT_MS} ms' + coalesce(c.ended_at,
  CASE WHEN c.state = 'paused' AND c.reason IS NOT NULL THEN j.stopped_at WHEN c.last_url_id = 0 THEN c.created_at END,
  now())`;

const JOBS = `
  SELECT j.id, kind, options, page_limit AS "pageLimit", webhook, crawl_id AS "crawlId", announced,
    is_announcing AS "isAnnouncing", EXISTS (SELECT FROM webhook_events WHERE crawl_id = c.id) AS "hasEvents",
    ${EXPIRES_AT} AS "expiresAt"
  FROM jobs j JOIN crawls c ON c.id = j.crawl_id WHERE c.state <> 'deleting'`;

export async function jobById(sql: Sql, id: string): Promise<StoredJob | undefined> {
  return (await sql.query<StoredJob>(`${JOBS} AND j.id = $1`, [id]))[0];
}

export async function jobOfCrawl(sql: Sql, crawlId: number): Promise<StoredJob | undefined> {
  return (await sql.query<StoredJob>(`${JOBS} AND j.crawl_id = $1`, [crawlId]))[0];
}

export function expiredJobs(sql: Sql): Promise<StoredJob[]> {
  return sql.query<StoredJob>(`${JOBS} AND ${EXPIRES_AT} < now()`);
}

export async function saveJob(sql: Sql, crawlId: number, job: Job, urls: AskedUrl[]): Promise<void> {
  await sql.query(
    `INSERT INTO jobs (crawl_id, id, kind, options, page_limit, webhook, is_announcing)
     VALUES ($1, $2, $3, $4::text::json, $5, $6::text::json, $6::text IS NOT NULL)`,
    [crawlId, job.id, job.kind, JSON.stringify(job.options), job.pageLimit, job.webhook && JSON.stringify(job.webhook)],
  );
  await sql.query(
    `INSERT INTO job_results (crawl_id, source_url, url, id)
     SELECT $1::integer, * FROM unnest($2::text[], $3::text[]) WITH ORDINALITY`,
    [crawlId, urls.map(({ sourceUrl }) => sourceUrl), urls.map(({ url }) => url)],
  );
}

/** False if the crawl is no job. */
export async function noteJobStopped(sql: Sql, crawlId: number): Promise<boolean> {
  const statement = `
    UPDATE jobs SET stopped_at = now(), is_announcing = webhook IS NOT NULL WHERE crawl_id = $1 RETURNING 1`;
  return (await sql.query(statement, [crawlId])).length > 0;
}

/** A job's limit counts pages alone, so this gives back what sitemaps and feeds took of `maxPages`. False if nothing. */
export async function refundSitemaps(sql: Sql, crawlId: number): Promise<boolean> {
  const raised = await sql.query(
    `WITH due AS (
       SELECT page_limit + least(${MAX_FREE_SITEMAPS}, (
         SELECT count(*) FROM pages p JOIN urls u ON u.crawl_id = $1 AND u.id = p.url_id
         WHERE p.crawl_id = $1 AND p.state = 'done' AND u.kind IN ('sitemap', 'feed'))) AS pages
       FROM jobs WHERE crawl_id = $1)
     UPDATE crawls SET settings = jsonb_set(settings, '{maxPages}', to_jsonb(pages)), settings_version = settings_version + 1
     FROM due WHERE id = $1 AND (settings->>'maxPages')::bigint < pages RETURNING 1`,
    [crawlId],
  );
  return raised.length > 0;
}

/** A crawl that paused by itself has failed, since no client of that API could resume it. */
export function jobStatusOf({ kind }: Job, { state, reason }: Crawl): { status: JobStatus; error?: string } {
  if (state === 'cancelled') return { status: 'cancelled' };
  // The URLs of a site that is away are among a batch's errors.
  if (kind === 'batch_scrape' && state === 'finished') return { status: 'completed' };
  if (reason !== null && (state === 'paused' || isTrouble(reason)))
    return { status: 'failed', error: `The crawl stopped ${reasonPhrase(reason)}.` };
  return { status: state === 'finished' ? 'completed' : 'scraping' };
}
