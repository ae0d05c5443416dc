import { DELIBERATE_BLOCKS, type Outcome } from '@crawlfleet/model';
import { addEntries } from '../backlog/entries.ts';
import type { Sql } from '../database/database.ts';
import { namesTrap } from '../control/bans.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';
import { requeue } from '../transaction/requeue.ts';
import { IS_REVISIT, ROW_KIND } from '../kinds.ts';
import type { Entry } from '../transaction/crawl-changes.ts';

/** A crawl's URLs with ids after one number and up to another. */
export type Range = [crawlId: number, after: number, last: number];

export interface RetryFilter {
  host?: string;
  /** Without them, everything that failed or was blocked by accident. */
  codes?: string[];
  /** Only what the trap with this pattern blocked. */
  trap?: string;
}

export interface ReparseOptions {
  /** Also renders the pages that the crawl's `--render` is for, and that have no DOM yet. */
  render?: boolean;
}

const PAGES = `
  pages p CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u
  WHERE p.crawl_id = $1 AND p.url_id > $2 AND p.url_id <= $3`;

const WAITS = '(SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id)';

// Release 0.1.0 did not keep why a revisit failed, so such a page matches any code.
const FAILED = `
  SELECT * FROM (
    SELECT u.id AS "urlId", u.host, u.kind, u.depth, ${IS_REVISIT} AS revisit, ${WAITS} AS waits,
      coalesce(p.code, p.revisit_problem ->> 'code') AS code,
      coalesce(p.sentence, p.revisit_problem ->> 'message', p.revisit_problem ->> 'sentence') AS message
    FROM ${PAGES} AND (p.state IN ('failed', 'blocked') OR p.change = 'unreachable')
      AND ($4::text IS NULL OR u.host = $4)) failed
  WHERE code IS NULL OR coalesce(code = ANY($5::text[]), code <> ALL($6::text[]))`;

/** The ids of some of the URLs that a retry would queue. */
export async function firstFailedUrls(
  sql: Sql,
  crawlId: number,
  { host, codes }: RetryFilter,
  limit: number,
): Promise<number[]> {
  const range: Range = [crawlId, 0, Number.MAX_SAFE_INTEGER];
  const parameters = [...range, host ?? null, codes ?? null, DELIBERATE_BLOCKS, limit];
  return (await sql.query<{ urlId: number }>(`${FAILED} LIMIT $7`, parameters)).map(({ urlId }) => urlId);
}

const RETRIED = `SELECT * FROM (${FAILED}) failed WHERE $7::text IS NULL OR ${namesTrap('message', '$7')}`;

/** Queues what failed, revisits included. A good row stays until its answer comes, as does one whose turn may never come. */
export async function retryRange(
  transaction: CrawlTransaction,
  range: Range,
  { host, codes, trap }: RetryFilter,
): Promise<void> {
  type Failed = Entry & { waits: boolean };
  const failed = await transaction.sql.query<Failed>(RETRIED, [
    ...range,
    host ?? null,
    codes ?? null,
    DELIBERATE_BLOCKS,
    trap ?? null,
  ]);
  const { maxPages, maxPagesPerHost, maxPagesPerDomain, maxTime } = transaction.crawl.settings;
  const mayEndFirst = [maxPages, maxPagesPerHost, maxPagesPerDomain, maxTime].some((limit) => limit !== null);
  const erased: number[] = [];
  for (const url of failed) {
    if (!url.revisit && !mayEndFirst) erased.push(url.urlId);
    else if (!url.waits) transaction.enqueue(url);
  }
  await requeue(transaction, erased, 'forgotten');
  transaction.count('total', 'retried', failed.length);
}

/** Pages keep their rows while they wait, and lose only what the last recrawl said of them. */
export async function recrawlRange(transaction: CrawlTransaction, range: Range): Promise<void> {
  type Known = Entry & { change: string | null; waits: boolean };
  const pages = await transaction.sql.query<Known>(
    `SELECT u.id AS "urlId", u.host, u.kind, u.depth, ${IS_REVISIT} AS revisit, ${WAITS} AS waits,
       CASE WHEN p.kind IS NULL THEN p.change END AS change
     FROM ${PAGES}`,
    range,
  );
  await transaction.sql.query(
    `UPDATE pages SET change = NULL, revisit_problem = NULL
     WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND change IS NOT NULL`,
    range,
  );
  for (const page of pages) {
    transaction.count('change', page.change, -1);
    if (!page.waits) transaction.enqueue(page);
  }
}

// A page that is to go to a browser again forgets how it failed there.
const reparseOutcomes = (where: string): string => `
  SELECT (SELECT id FROM segments WHERE id = p.segment_id) AS "segmentId",
    json_agg(json_strip_nulls(json_build_object('urlId', u.id, 'url', u.url, 'kind', ${ROW_KIND}, 'state', 'reparse',
      'attempts', 0, 'revisit', true, 'span', json_build_object('offset', p.span_offset, 'length', p.span_length),
      'mayRender', $4::boolean,
      'rendering', CASE WHEN NOT $4 OR p.rendering -> 'problem' IS NULL THEN p.rendering END))) AS outcomes
  FROM ${PAGES} AND ${where} GROUP BY p.segment_id`;

const STORED = reparseOutcomes(`(p.state = 'done' OR p.state = 'redirected' AND p.digest IS NOT NULL)`);
const FAILED_RENDERS = reparseOutcomes(`p.rendering -> 'problem' IS NOT NULL AND ($5::text IS NULL OR u.host = $5)
  AND ($6::text[] IS NULL OR p.rendering -> 'problem' ->> 'code' = ANY($6))`);

type Group = { segmentId: number | null; outcomes: Outcome[] };

/** Gives how many pages went to the parsers. */
async function sendStored({ sql, crawl }: CrawlTransaction, groups: Group[]): Promise<number> {
  const stored = groups.filter(({ segmentId }) => segmentId !== null);
  await addEntries(
    sql,
    stored.map((group) => ({ ...group, crawlId: crawl.id })),
  );
  return stored.reduce((total, { outcomes }) => total + outcomes.length, 0);
}

export async function reparseRange(
  transaction: CrawlTransaction,
  range: Range,
  { render = false }: ReparseOptions,
): Promise<void> {
  const groups = await transaction.sql.query<Group>(STORED, [...range, render]);
  for (const { segmentId, outcomes } of groups)
    if (segmentId === null) transaction.count('reparse', 'missing', outcomes.length);
  await sendStored(transaction, groups);
}

/** Has pages whose rendering failed rendered again, from their stored bytes. Gives how many. */
export async function retryRenders(
  transaction: CrawlTransaction,
  range: Range,
  { host, codes }: RetryFilter,
): Promise<number> {
  if (transaction.crawl.settings.render === 'never') return 0;
  const groups = await transaction.sql.query<Group>(FAILED_RENDERS, [...range, true, host ?? null, codes ?? null]);
  const pages = await sendStored(transaction, groups);
  transaction.count('total', 'retried', pages);
  return pages;
}
