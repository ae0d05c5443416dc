import { DELIBERATE_BLOCKS, type Outcome } from '@crawlfleet/model';
import { addEntries } from '../backlog/entries.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';
import { requeue } from '../transaction/requeue.ts';

/** A crawl's URLs with ids after one number and up to another. */
export type Range = [crawlId: number, after: number, last: number];

export interface RetryFilter {
  host?: string;
  /** Without them, everything that failed or was blocked by accident. */
  codes?: string[];
}

const PAGES = `
  pages p CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u
  WHERE p.crawl_id = $1 AND p.url_id > $2 AND p.url_id <= $3`;

const WAITS = '(SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id)';

// Release 0.1.0 did not keep why a revisit failed, so such a page matches any code.
const FAILED = `
  SELECT * FROM (
    SELECT u.id AS "urlId", u.host, u.depth, p.state = 'done' AS revisit, ${WAITS} AS waits,
      coalesce(p.code, p.revisit_problem ->> 'code') AS code
    FROM ${PAGES} AND (p.state IN ('failed', 'blocked') OR p.change = 'unreachable')
      AND ($4::text IS NULL OR u.host = $4)) failed
  WHERE code IS NULL OR coalesce(code = ANY($5::text[]), code <> ALL($6::text[]))`;

/** Queues what failed, revisits included. A good row stays until its answer comes, as does one whose turn may never come. */
export async function retryRange(
  transaction: CrawlTransaction,
  range: Range,
  { host, codes }: RetryFilter,
): Promise<void> {
  type Failed = { urlId: number; host: string; depth: number; revisit: boolean; waits: boolean };
  const failed = await transaction.sql.query<Failed>(FAILED, [
    ...range,
    host ?? null,
    codes ?? null,
    DELIBERATE_BLOCKS,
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
  type Known = { urlId: number; host: string; depth: number; revisit: boolean; change: string | null; waits: boolean };
  const pages = await transaction.sql.query<Known>(
    `SELECT u.id AS "urlId", u.host, u.depth, p.state = 'done' AS revisit, p.change, ${WAITS} AS waits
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

export async function reparseRange(transaction: CrawlTransaction, range: Range): Promise<void> {
  const groups = await transaction.sql.query<{ segmentId: number | null; outcomes: Outcome[] }>(
    `SELECT (SELECT id FROM segments WHERE id = p.segment_id) AS "segmentId",
       json_agg(json_build_object('urlId', u.id, 'url', u.url, 'kind', u.kind, 'state', 'reparse', 'attempts', 0,
         'revisit', true, 'span', json_build_object('offset', p.span_offset, 'length', p.span_length))) AS outcomes
     FROM ${PAGES} AND (p.state = 'done' OR p.state = 'redirected' AND p.digest IS NOT NULL) GROUP BY p.segment_id`,
    range,
  );
  for (const { segmentId, outcomes } of groups)
    if (segmentId === null) transaction.count('reparse', 'missing', outcomes.length);
  const stored = groups.filter(({ segmentId }) => segmentId !== null);
  await addEntries(
    transaction.sql,
    stored.map((group) => ({ ...group, crawlId: transaction.crawl.id })),
  );
}
