import type { Sql } from '@crawlfleet/database';
import { anyOf } from '@crawlfleet/search';
import type { Tier } from './tiers.ts';

/** The best plan depends on the terms, but it never reads the whole table. A walk's transaction begins with this. */
export const PLAN_FOR_WINDOWS = `SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_seqscan = off; SET LOCAL jit = off`;

const WINDOW = 2 ** 15;

/** Where a walk stands: in a tier, `skip` matches on from a position. */
export interface Place {
  tier: number;
  from: number;
  skip: number;
}

export const START: Place = { tier: 0, from: 0, skip: 0 };
/** Past every tier. */
export const END: Place = { ...START, tier: 9 };

export interface Match {
  position: number;
  crawlId: number;
  urlId: number;
  /** Just after it. */
  next: Place;
}

// A CASE keeps the order, so that the sequence is fetched only for a page that has the words.
const HAS_PHRASES = `sequence ~ ALL($9::text[]) AND NOT EXISTS (
  SELECT FROM unnest($10::tsquery[], $11::text[]) AS phrase (words, pattern)
  WHERE CASE WHEN ts_match_vq(terms, words) THEN sequence ~ pattern END)`;

// GIN gives all of its matches at once and in no order, which for a common term is most of the table. So the index also
// holds each entry's window of 32,768 positions, and is asked for one window after another until there are enough.
//
// OFFSET 0 keeps each subquery a step of its own, so rows stream in order and the LIMIT stops the walk.
// `position + 0` keeps the condition off the index of positions, by which Postgres could scan every entry, matching or not.
// ts_match_vq is @@ as a function, which the planner does not send to the index.
const matchesIn = (table: string, condition: string, order: string): string => `
  WITH RECURSIVE windows (number, span) AS (
    SELECT min(position) >> 15, 1 FROM ${table} WHERE position >= $4
    UNION ALL
    SELECT (SELECT min(position) >> 15 FROM ${table} WHERE position >= (number + span) << 15), least(span * $8, 64)
    FROM windows WHERE number IS NOT NULL
  )
  SELECT position, crawl_id AS "crawlId", url_id AS "urlId"
  FROM (SELECT number, ARRAY(SELECT generate_series(number, number + span - 1)) AS numbers FROM windows OFFSET 0) AS asked,
  LATERAL (
    SELECT *, digest = lag(digest) OVER (${order}) AND position > lag(position) OVER (${order}) AS repeats
    FROM (
      SELECT position, crawl_id, url_id, digest FROM ${table}
      WHERE ARRAY[position >> 15] && numbers AND terms @@ $1::tsquery AND position + 0 BETWEEN $4 AND $5
        AND CASE WHEN ts_match_vq(terms, $2::tsquery) AND ts_match_vq(terms, $3::tsquery) IS NOT TRUE THEN ${condition} END
      OFFSET 0
    ) AS unordered
    ${order} OFFSET 0
  ) AS entry
  WHERE number IS NOT NULL AND repeats IS NOT TRUE
    AND NOT EXISTS (
      SELECT FROM ${table} AS copy
      WHERE copy.digest = entry.digest AND copy.position < entry.position AND ts_match_vq(copy.terms, $2::tsquery)
      OFFSET 0)
    AND NOT EXISTS (
      SELECT FROM ${table} AS copy
      WHERE copy.digest = entry.digest AND copy.position + 0 <= $5 AND ts_match_vq(copy.terms, $3::tsquery)
      OFFSET 0)
  OFFSET $6 LIMIT $7`;

const IN_TITLES = matchesIn('search_entries', 'true', 'ORDER BY position');
// These rows are too large to read a whole window of them for sorting. So a place counts matches from its window's start.
const IN_TEXT = matchesIn('text_entries', HAS_PHRASES, '');

/** The next `limit` matches up to the position `last`, tier by tier, without copies of pages that come before them. */
export async function walk(sql: Sql, tiers: Tier[], start: Place, last: number, limit: number): Promise<Match[]> {
  const found: Match[] = [];
  for (const [tier, { candidates, matches, phrases, hasPrefix }] of tiers.entries()) {
    const above = tiers.slice(0, tier).map((higher) => higher.matches);
    if (tier < start.tier || found.length === limit || above.includes(matches)) continue;
    let next = tier === start.tier ? start : START;
    const rows = await sql.query<Omit<Match, 'next'>>(phrases ? IN_TEXT : IN_TITLES, [
      candidates,
      matches,
      tier > 0 ? anyOf(above) : null,
      next.from,
      last,
      next.skip,
      limit - found.length,
      // GIN gathers a prefix's matches in all windows each time, so then ever more windows are asked for at once.
      hasPrefix ? 4 : 1,
      ...(phrases ? [phrases.wanted, phrases.excludedWords, phrases.excluded] : []),
    ]);
    for (const row of rows) {
      const from = row.position - (row.position % WINDOW);
      next = phrases
        ? { tier, from, skip: from === next.from ? next.skip + 1 : 1 }
        : { tier, from: row.position + 1, skip: 0 };
      found.push({ ...row, next });
    }
  }
  return found;
}
