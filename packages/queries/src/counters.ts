import type { Sql } from '@crawlfleet/database';
import type { RequestCounts, UnfollowedKind } from '@crawlfleet/model';

/**
 * What a crawl's counters are kept by:
 * - `state`, `code`, `charset` and `change`: rows by that field (`code` is the start of `error`)
 * - `asset` and `external`: such rows by state, once they are not queued. Of the others only `code` counts them then
 * - `depth`: rows by depth; the last value stands for all that are deeper
 * - `leftOut`: URLs that have no row, by the code of the rule that left them out
 * - `clicked` and `notClicked`: rendered pages, by each selector of `--click` that they were given
 * - `total`: see `Total`
 * - `reparse`: of the last reparse, `pages` read, `titles` and `records` changed, and pages `missing` their bytes
 */
export type Facet =
  | 'state'
  | UnfollowedKind
  | 'code'
  | 'charset'
  | 'change'
  | 'depth'
  | 'leftOut'
  | 'clicked'
  | 'notClicked'
  | 'total'
  | 'reparse';

/**
 * `pending` URLs are in the frontier or the backlog; in a recrawl they may have rows already.
 * `settled` and `retried` only grow: they count each outcome that was recorded, and each that was taken back.
 * The rules kept `notRetried` URLs from all retries so far, and `notRevisited` ones from the last recrawl.
 * `refusedLinks` were past the limits on URLs and host names.
 * `awaitingRender` counts the rows of `renders`, and `promisedByRenders` those of them that may become new pages.
 * Fetchers count their requests, their `batches`, and the outcomes that they `fetched`. These only grow.
 */
export type Total =
  | keyof RequestCounts
  | 'batches'
  | 'fetched'
  | 'seeds'
  | 'hosts'
  | 'pending'
  | 'settled'
  | 'retried'
  | 'notRetried'
  | 'notRevisited'
  | 'storedBytes'
  | 'refusedLinks'
  | 'needsJavaScript'
  | 'nofollow'
  | 'absentSitemaps'
  | 'dataErrors'
  | 'awaitingRender'
  | 'promisedByRenders'
  | 'rendered'
  | 'truncatedRenders'
  | 'renderFailures';

export const MAX_COUNTED_DEPTH = 50;

export type Counters = Record<Facet, Record<string, number>>;

/** An SQL expression for one counter. `crawlId` is an expression too. */
export const counterOf = (crawlId: string, facet: Facet, value: string): string =>
  `(SELECT coalesce(sum(count), 0) FROM counter_parts WHERE crawl_id = ${crawlId} AND facet = '${facet}' AND value = '${value}')`;

/** An SQL expression for all of a crawl's totals, as one JSON object. */
export const totalsOf = (crawlId: string): string => `
  (SELECT coalesce(jsonb_object_agg(value, count), '{}') FROM (
     SELECT value, sum(count) AS count FROM counter_parts WHERE crawl_id = ${crawlId} AND facet = 'total' GROUP BY value) total)`;

/** Values whose count is zero are absent. `storedBytes` includes what waits for a parser. */
export async function readCounters(sql: Sql, crawlId: number): Promise<Counters> {
  const rows = await sql.query<{ facet: Facet; value: string; count: number }>(
    `SELECT facet, value, sum(count) AS count FROM (
       SELECT facet, value, count FROM counter_parts WHERE crawl_id = $1
       UNION ALL SELECT 'total', 'storedBytes', new_bytes FROM backlog WHERE crawl_id = $1) part
     GROUP BY facet, value HAVING sum(count) <> 0`,
    [crawlId],
  );
  const counters: Counters = {
    state: {},
    asset: {},
    external: {},
    code: {},
    charset: {},
    change: {},
    depth: {},
    leftOut: {},
    clicked: {},
    notClicked: {},
    total: {},
    reparse: {},
  };
  for (const { facet, value, count } of rows) (counters[facet] ??= {})[value] = count;
  return counters;
}
