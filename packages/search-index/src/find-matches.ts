import type { Sql } from '@crawlfleet/database';
import type { Tier } from './tiers.ts';

/** The best plan depends on the terms, but it never reads the whole table. */
export const PLAN_FOR_WINDOWS = `SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_seqscan = off; SET LOCAL jit = off`;

export interface Match {
  position: number;
  crawlId: number;
  urlId: number;
}

/**
 * A tier's first `limit` matches after a position, without copies of pages that rank before them. Needs a transaction.
 *
 * GIN gives all of its matches at once and in no order, which for a common term is most of the table. So the index
 * also holds each entry's window of 32,768 positions, and is asked for one window after another until there are enough.
 * A prefix makes it gather that prefix's matches in all windows each time, so then ever more windows are asked at once.
 */
export async function findMatches(sql: Sql, tier: Tier, after: number, limit: number): Promise<Match[]> {
  await sql.query(PLAN_FOR_WINDOWS);
  // OFFSET 0 keeps each subquery a step of its own, so rows stream in order and the LIMIT stops the walk.
  // `position + 0` keeps the condition off search_entries_in_order, by which Postgres could scan every later entry, matching or not.
  // ts_match_vq is @@ as a function, which the planner does not send to the index.
  return sql.query<Match>(
    `WITH RECURSIVE windows (number, span) AS (
       SELECT min(position) >> 15, 1 FROM search_entries WHERE position > $4
       UNION ALL
       SELECT (SELECT min(position) >> 15 FROM search_entries WHERE position >= (number + span) << 15), least(span * $6, 64)
       FROM windows WHERE number IS NOT NULL
     )
     SELECT position, crawl_id AS "crawlId", url_id AS "urlId"
     FROM (SELECT number, ARRAY(SELECT generate_series(number, number + span - 1)) AS numbers FROM windows OFFSET 0) AS asked,
     LATERAL (
       SELECT *, digest = lag(digest) OVER (ORDER BY position) AS repeats
       FROM (
         SELECT position, crawl_id, url_id, digest FROM search_entries
         WHERE ARRAY[position >> 15] && numbers AND terms @@ $1::tsquery
           AND position + 0 > $4 AND ts_match_vq(terms, $2::tsquery) AND ts_match_vq(terms, $3::tsquery) IS NOT TRUE
         OFFSET 0
       ) AS unordered
       ORDER BY position OFFSET 0
     ) AS entry
     WHERE number IS NOT NULL AND repeats IS NOT TRUE
       AND NOT EXISTS (
         SELECT FROM search_entries AS copy
         WHERE copy.digest = entry.digest AND copy.position < entry.position AND ts_match_vq(copy.terms, $2::tsquery)
         OFFSET 0
       )
       AND NOT EXISTS (
         SELECT FROM search_entries AS copy
         WHERE copy.digest = entry.digest AND ts_match_vq(copy.terms, $3::tsquery)
         OFFSET 0
       )
     LIMIT $5`,
    [tier.candidates, tier.matches, tier.above, after, limit, tier.hasPrefix ? 4 : 1],
  );
}
