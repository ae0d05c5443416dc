import { onlyRow, type Sql } from '@crawlfleet/database';
import { counterOf, totalsOf, type Total } from '../counters.ts';

/** Rates are a second, since the sample before. A figure that was not measured is null. */
export interface Sample {
  at: Date;
  /** Nothing ran for a while before it: the crawl was paused, had ended, or had no scheduler. */
  isAfterGap: boolean;
  rate: number;
  pending: number;
  backlog: number;
  /** The mean. */
  responseMs: number | null;
  http4xx: number | null;
  http5xx: number | null;
  unanswered: number | null;
}

/** SQL for the columns `settled`, `pending`, `backlog` and `totals` of a sample of the crawl `c`. */
export const SAMPLED = `
  ${counterOf('c.id', 'total', 'settled')}, ${counterOf('c.id', 'total', 'pending')},
  (SELECT coalesce(sum(size), 0) FROM backlog WHERE crawl_id = c.id), ${totalsOf('c.id')}`;

/** SQL for the seconds between the samples that are kept of that time: two at first, then a minute, then an hour. */
export const sampleSpacing = (at: string): string =>
  `CASE WHEN ${at} < now() - interval '1 day' THEN 3600 WHEN ${at} < now() - interval '10 minutes' THEN 60 ELSE 2 END`;

/** How much a total grew from one `totals` to another. A counter that is absent is zero. */
const growth = (total: Total, from: string, to: string): string =>
  `coalesce((${to} ->> '${total}')::numeric, 0) - coalesce((${from} ->> '${total}')::numeric, 0)`;
const grown = (total: Total): string => `(${growth(total, 'before', 'totals')})`;
const perSecond = (total: Total): string =>
  `CASE WHEN before IS NOT NULL AND totals IS NOT NULL THEN round(${grown(total)} / seconds, 1) END AS ${total}`;

// Only a running crawl's samples are thinned, so one that thinning would have dropped is still of the finest kind.
const SPACING = `CASE WHEN extract(epoch FROM since)::bigint % 60 <> 0 THEN 2
  WHEN extract(epoch FROM since)::bigint % 3600 <> 0 THEN least(${sampleSpacing('since')}, 60)
  ELSE ${sampleSpacing('since')} END`;

// A busy scheduler may miss a sample or two, which is no gap.
// Nothing samples a crawl once it has ended, so its last point comes from the counters.
// That point may be a moment after the one before, which must not make a peak of its rates.
const HISTORY = `
  WITH point AS (
    (SELECT at, settled, pending, backlog, totals FROM samples
     WHERE crawl_id = $1 AND at < (SELECT coalesce(ended_at, 'infinity') FROM crawls WHERE id = $1)
     ORDER BY at DESC LIMIT 2000)
    UNION ALL SELECT ended_at, ${SAMPLED} FROM crawls c WHERE id = $1 AND ended_at IS NOT NULL
  ), pair AS (
    SELECT *, lag(totals) OVER earlier AS before, settled - lag(settled) OVER earlier AS added,
      lag(at) OVER earlier AS since
    FROM point WINDOW earlier AS (ORDER BY at)
  ), step AS (
    SELECT *, CASE WHEN is_after_gap THEN spacing ELSE greatest(elapsed, 2) END AS seconds
    FROM pair,
      LATERAL (SELECT extract(epoch FROM at - since) AS elapsed, ${SPACING} AS spacing) times,
      LATERAL (SELECT coalesce(elapsed > 2 * spacing + 6, false) AS is_after_gap) gap)
  SELECT at, is_after_gap AS "isAfterGap", pending, backlog, coalesce(round(added / seconds, 1), 0) AS rate,
    CASE WHEN totals IS NOT NULL AND before IS NOT NULL
      THEN round(${grown('responseMs')} / nullif(${grown('responses')}, 0), 1) END AS "responseMs",
    ${perSecond('http4xx')}, ${perSecond('http5xx')}, ${perSecond('unanswered')}
  FROM step ORDER BY at`;

/** The latest samples, oldest first. */
export function historyOf(sql: Sql, crawlId: number): Promise<Sample[]> {
  return sql.query<Sample>(HISTORY, [crawlId]);
}

const RATED = ['pending', 'settled', 'batches', 'responses', 'unanswered', 'fetched', 'rendered'] as const;

/** By how much each total grows in a second. */
export type Rates = Record<(typeof RATED)[number], number>;

const RATES = `
  SELECT ${RATED.map((total) => `coalesce(sum((${growth(total, 's.totals', 'c.totals')}) / seconds), 0)::float8 AS ${total}`).join(', ')}
  FROM (SELECT id, ${totalsOf('crawls.id')} AS totals FROM crawls
        WHERE state = 'running' AND ($1::integer IS NULL OR id = $1) OFFSET 0) c,
    LATERAL (
      SELECT totals, greatest(extract(epoch FROM now() - at), 1) AS seconds FROM samples
      WHERE crawl_id = c.id AND at > now() - interval '11 s' AND totals IS NOT NULL ORDER BY at LIMIT 1) s`;

/** Over the last ten seconds, of one running crawl or of all. */
export async function recentRates(sql: Sql, crawlId: number | null): Promise<Rates> {
  return onlyRow(await sql.query<Rates>(RATES, [crawlId]));
}
