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

export async function retryRange(
  transaction: CrawlTransaction,
  range: Range,
  { host, codes }: RetryFilter,
): Promise<void> {
  const failed = await transaction.sql.query<{ id: number }>(
    `SELECT u.id FROM ${PAGES} AND p.state IN ('failed', 'blocked') AND ($4::text IS NULL OR u.host = $4)
       AND coalesce(p.code = ANY($5::text[]), p.code <> ALL($6::text[]))`,
    [...range, host ?? null, codes ?? null, DELIBERATE_BLOCKS],
  );
  await requeue(
    transaction,
    failed.map(({ id }) => id),
    'forgotten',
  );
  transaction.count('total', 'retried', failed.length);
}

/** Pages keep their rows while they wait, and lose only what the last recrawl said of them. */
export async function recrawlRange(transaction: CrawlTransaction, range: Range): Promise<void> {
  type Known = { urlId: number; host: string; depth: number; revisit: boolean; change: string | null; waits: boolean };
  const pages = await transaction.sql.query<Known>(
    `SELECT u.id AS "urlId", u.host, u.depth, p.state = 'done' AS revisit, p.change,
            (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS waits
     FROM ${PAGES}`,
    range,
  );
  await transaction.sql.query(
    'UPDATE pages SET change = NULL WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND change IS NOT NULL',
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
     FROM ${PAGES} AND p.state = 'done' GROUP BY p.segment_id`,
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
