import type { Sql, Statement } from '@crawlfleet/database';
import type { Reparse } from '@crawlfleet/model';
import { IS_SKIPPED_DOCUMENT, readCounters, ROW_KIND } from '@crawlfleet/queries';
import {
  DELIBERATE_BLOCKS,
  hasNews,
  isRevisit,
  keepsRowUntilRetried,
  NEWS,
  SOFT_404,
  type Page,
} from '@crawlfleet/rules';
import { addRoots } from '../admit/scope.ts';
import { addEntries } from '../backlog/entries.ts';
import { textEntriesOf, type StoredPage } from '../backlog/text-backlog.ts';
import type { Entry } from '../crawl-changes.ts';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { pageJson } from '../pages.ts';
import { requeue } from '../recheck/requeue.ts';
import { withhold } from './withhold.ts';

/** A crawl's URLs with ids after one number and up to another. */
export type Range = [crawlId: number, after: number, last: number];

export interface RetryFilter {
  host?: string;
  /** Without them, everything that failed or was blocked by accident. */
  codes?: string[];
  /** Only what the trap with this pattern blocked. */
  trap?: string;
}

export interface RecrawlOptions {
  /** The round before was cancelled, so what it found is part of this one's result. */
  keepsNews?: boolean;
}

export interface ReparseOptions {
  /** See `Reparse`. */
  run?: number;
  /** Also renders the pages that the crawl's `--render` is for, and that have no DOM yet. */
  render?: boolean;
}

const PAGES = `
  pages p CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u
  WHERE p.crawl_id = $1 AND p.url_id > $2 AND p.url_id <= $3`;

const WAITS = '(SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id)';

interface Fetchable extends Omit<Entry, 'revisit'> {
  page: Pick<Page, 'kind' | 'state' | 'change' | 'code'>;
  /** It is in the frontier. */
  waits: boolean;
}

const FETCHABLE = `
  SELECT u.id AS "urlId", u.host, u.kind, u.depth, ${WAITS} AS waits, ${pageJson(['kind', 'state', 'change', 'code'])} AS page
  FROM ${PAGES}`;

const FAILED = `${FETCHABLE} AND p.code IS NOT NULL
  AND ($4::text IS NULL OR u.host = $4) AND coalesce(p.code = ANY($5::text[]), p.code <> ALL($6::text[]))
  AND ($7::text IS NULL OR p.blocking_trap = $7)`;

function selectFailed(range: Range, { host, codes, trap }: RetryFilter, rest = ''): Statement<Fetchable> {
  return [FAILED + rest, [...range, host ?? null, codes ?? null, DELIBERATE_BLOCKS, trap ?? null]];
}

/** The ids of some of the URLs that a retry would queue. */
export async function firstFailedUrls(
  sql: Sql,
  crawlId: number,
  filter: RetryFilter,
  limit: number,
): Promise<number[]> {
  const failed = await sql.query(...selectFailed([crawlId, 0, Number.MAX_SAFE_INTEGER], filter, ` LIMIT ${limit}`));
  return failed.map(({ urlId }) => urlId);
}

/** Queues what failed, revisits included. */
export async function retryRange(transaction: CrawlTransaction, range: Range, filter: RetryFilter): Promise<void> {
  const wanted = await transaction.sql.query(...selectFailed(range, filter));
  const withheld = await withhold(
    transaction,
    wanted.map(({ urlId }) => urlId),
  );
  transaction.count('total', 'notRetried', withheld.size);
  const failed = wanted.filter(({ urlId }) => !withheld.has(urlId));
  const erased: number[] = [];
  for (const url of failed) {
    const revisit = isRevisit(url.kind, url.page);
    // Without its row, the site's "not found" page would pass for a new one.
    const isNeeded = hasNews(url.page) || url.page.code === SOFT_404;
    if (!isNeeded && !keepsRowUntilRetried(revisit, transaction.crawl.settings)) erased.push(url.urlId);
    else if (!url.waits) transaction.enqueue({ ...url, revisit });
  }
  await requeue(transaction, erased, 'forgotten');
  transaction.count('total', 'retried', failed.length);
}

/** Follows `--documents`. */
export async function queueSkippedDocuments(transaction: CrawlTransaction, range: Range): Promise<void> {
  const skipped = await transaction.sql.query<{ id: number }>(
    `SELECT u.id FROM ${PAGES} AND ${IS_SKIPPED_DOCUMENT}`,
    range,
  );
  const ids = skipped.map(({ id }) => id);
  const withheld = await withhold(transaction, ids);
  await requeue(
    transaction,
    ids.filter((id) => !withheld.has(id)),
    'forgotten',
  );
}

/** Pages keep their rows while they wait, and lose only what the last recrawl said of them. */
export async function recrawlRange(
  transaction: CrawlTransaction,
  range: Range,
  { keepsNews }: RecrawlOptions,
): Promise<void> {
  const kept = keepsNews ? NEWS : [];
  const urls = await transaction.sql.query<Fetchable>(FETCHABLE, range);
  await transaction.sql.query(
    `UPDATE pages SET change = CASE WHEN change = ANY($4::text[]) THEN change END,
       replaced = CASE WHEN change = ANY($4::text[]) THEN replaced END,
       code = CASE WHEN state <> 'done' THEN code END, message = CASE WHEN state <> 'done' THEN message END
     WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND change IS NOT NULL`,
    [...range, kept],
  );
  const withheld = await withhold(
    transaction,
    urls.map(({ urlId }) => urlId),
  );
  const [crawlId, after] = range;
  // Each recrawl counts from zero.
  const earlier = after === 0 ? (await readCounters(transaction.sql, crawlId)).total['notRevisited'] : 0;
  transaction.count('total', 'notRevisited', withheld.size - (earlier ?? 0));
  for (const url of urls) {
    const { kind, state, change, code = null } = url.page;
    if (state === 'done') transaction.countError(url.host, code, -1);
    if (!kind && change && !kept.includes(change)) transaction.count('change', change, -1);
    if (!url.waits && !withheld.has(url.urlId)) transaction.enqueue({ ...url, revisit: isRevisit(url.kind, url.page) });
  }
}

// A page that is to go to a browser again forgets how it failed there.
const reparseOutcomes = (where: string): string => `
  SELECT (SELECT id FROM segments WHERE id = p.segment_id) AS "segmentId",
    json_agg(json_strip_nulls(json_build_object('urlId', u.id, 'url', u.url, 'kind', ${ROW_KIND}, 'state', 'reparse',
      'span', json_build_object('offset', p.span_offset, 'length', p.span_length),
      'mayRender', $4::boolean,
      'rendering', CASE WHEN NOT $4 OR p.rendering -> 'problem' IS NULL THEN p.rendering END))) AS items
  FROM ${PAGES} AND ${where} GROUP BY p.segment_id`;

const STORED = reparseOutcomes(`(p.state = 'done' OR p.state = 'redirected' AND p.digest IS NOT NULL)`);
const FAILED_RENDERS = reparseOutcomes(`p.rendering -> 'problem' IS NOT NULL AND ($5::text IS NULL OR u.host = $5)
  AND ($6::text[] IS NULL OR p.rendering -> 'problem' ->> 'code' = ANY($6))`);

type Group = { segmentId: number | null; items: Reparse[] };

/** Gives how many pages went to the parsers. */
async function sendStored({ sql, crawl }: CrawlTransaction, groups: Group[]): Promise<number> {
  const stored = groups.filter(({ segmentId }) => segmentId !== null);
  await addEntries(
    sql,
    stored.map((group) => ({ ...group, crawlId: crawl.id, type: 'pages' })),
  );
  return stored.reduce((total, { items }) => total + items.length, 0);
}

export async function reparseRange(
  transaction: CrawlTransaction,
  range: Range,
  { render = false, run }: ReparseOptions,
): Promise<void> {
  const groups = await transaction.sql.query<Group>(STORED, [...range, render]);
  for (const { segmentId, items } of groups) {
    if (segmentId === null && run !== undefined) transaction.count('reparse', 'missing', items.length);
    for (const item of items) item.run = run;
  }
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

/** Follows a change of `--full-text`, or of what counts as content. */
export async function indexRange({ sql, crawl }: CrawlTransaction, range: Range): Promise<void> {
  const inRange = 'crawl_id = $1 AND url_id > $2 AND url_id <= $3';
  if (!crawl.settings.fullText) {
    await sql.query(`DELETE FROM text_entries WHERE ${inRange}`, range);
    return;
  }
  const pages = await sql.query<StoredPage>(
    `SELECT url_id AS "urlId", (SELECT id FROM segments WHERE id = p.segment_id) AS "segmentId"
     FROM pages p WHERE ${inRange} AND state = 'done'`,
    range,
  );
  await addEntries(sql, textEntriesOf(crawl.id, pages));
}

const SEED_URLS = `
  SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = s.url_id) AS url FROM seeds s
  WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3`;

/** Brings the folder of each seed into the scope `prefix`. */
export async function addSeedRoots({ sql, crawl }: CrawlTransaction, range: Range): Promise<void> {
  const urls = (await sql.query<{ url: string }>(SEED_URLS, range)).map(({ url }) => url);
  if (urls.length > 0) await sql.batch({ roots: addRoots(crawl, urls) });
}
