import { onlyRow, type Sql } from '@crawlfleet/database';
import { anyOf } from '@crawlfleet/search';
import type { TextTier, Tier } from './tiers.ts';

/**
 * A walk's transaction begins with this. The best plan depends on the terms, but it never reads the whole table. With less
 * memory, GIN would remember only the blocks that a prefix's matches lie in, and every row there would be checked.
 */
export const PLAN_FOR_WINDOWS = `SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'`;

const MAX_SPAN = 16;

/** The most pages that a walk in text reads. The first answer is quick, and whoever asks for more can wait a second. */
const MAX_CANDIDATES = { first: 2000, later: 50_000 };
/** An index that has never held more pages is quick to read whole. */
export const SMALL_INDEX = 5000;

/** Where a walk stands: in a tier, `skip` candidates on from a position. */
export interface Place {
  tier: number;
  from: number;
  skip: number;
  /** How many windows were asked for together there. */
  span: number;
}

export const START: Place = { tier: 0, from: 0, skip: 0, span: 1 };
/** Past every tier. */
export const END: Place = { ...START, tier: 9 };

export interface Match {
  position: number;
  crawlId: number;
  urlId: number;
  /** Just after it. */
  next: Place;
}

// GIN gives all of its matches at once and in no order, which for a common term is most of the table. So the index also
// holds each entry's window of 32,768 positions, and is asked for some windows after others until there are enough.
// Each question also reads GIN's whole list of pending entries, so where that is long the questions grow, by `growth`.
const windowsOf = (table: string, firstSpan: string, growth: string): string => `(
  WITH RECURSIVE windows (number, span) AS (
    SELECT min(position) >> 15, ${firstSpan} FROM ${table} WHERE position >= $4
    UNION ALL
    SELECT (SELECT min(position) >> 15 FROM ${table} WHERE position >= (number + span) << 15), least(span * ${growth}, ${MAX_SPAN})
    FROM windows WHERE number IS NOT NULL
  )
  SELECT number << 15 AS start, span, ARRAY(SELECT generate_series(number, number + span - 1)) AS numbers
  FROM windows WHERE number IS NOT NULL OFFSET 0
) AS asked`;

// OFFSET 0 keeps each subquery a step of its own, so rows stream in order and the LIMIT stops the walk.
// `position + 0` keeps the condition off the index of positions, by which Postgres could scan every entry, matching or not.
// ts_match_vq is @@ as a function, which the planner does not send to the index.
const IN_WINDOWS = 'ARRAY[position >> 15] && numbers';
const IS_CANDIDATE = 'terms @@ $1::tsquery AND position + 0 BETWEEN $4 AND $5';
const IS_IN_TIER = 'ts_match_vq(terms, $2::tsquery) AND ts_match_vq(terms, $3::tsquery) IS NOT TRUE';

const isFirstCopy = (table: string): string => `
  NOT EXISTS (
    SELECT FROM ${table} AS copy
    WHERE copy.digest = entry.digest AND copy.position < entry.position AND ts_match_vq(copy.terms, $2::tsquery)
    OFFSET 0)
  AND NOT EXISTS (
    SELECT FROM ${table} AS copy
    WHERE $3::tsquery IS NOT NULL AND copy.digest = entry.digest AND copy.position <> entry.position
      AND copy.position + 0 <= $5 AND ts_match_vq(copy.terms, $3::tsquery)
    OFFSET 0)`;

const IN_TITLES = `
  SELECT position, crawl_id AS "crawlId", url_id AS "urlId"
  FROM ${windowsOf('search_entries', '1', '$7')},
  LATERAL (
    SELECT *, digest = lag(digest) OVER (ORDER BY position) AS repeats
    FROM (
      SELECT position, crawl_id, url_id, digest FROM search_entries
      WHERE ${IN_WINDOWS} AND ${IS_CANDIDATE} AND ${IS_IN_TIER} OFFSET 0
    ) AS unordered
    ORDER BY position OFFSET 0
  ) AS entry
  WHERE repeats IS NOT TRUE AND ${isFirstCopy('search_entries')}
  LIMIT $6`;

// A CASE keeps the order. Most candidates for a phrase lack it, and that costs less to see than to unpack their terms.
const IS_TEXT_MATCH = `CASE WHEN sequence ~ ALL($9::text[]) THEN ${IS_IN_TIER} AND NOT EXISTS (
  SELECT FROM unnest($10::tsquery[], $11::text[]) AS phrase (words, pattern)
  WHERE CASE WHEN ts_match_vq(terms, words) THEN sequence ~ pattern END) ELSE false END`;

const textCandidates = (condition: string): string => `(
  SELECT position, crawl_id, url_id, digest, terms, sequence, row_number() OVER () AS skip
  FROM text_entries WHERE ${condition} OFFSET 0)`;

// These rows are too large to read a whole window of them for sorting. So a place counts candidates from its first window's start.
// If there are too few matches, a last row tells how many candidates were read, and the place after them.
const matchesAmong = (candidates: string): string => `
  WITH checked AS MATERIALIZED (
    SELECT position, crawl_id, url_id, digest, start, span, skip, row_number() OVER () AS read, ${IS_TEXT_MATCH} AS is_match
    FROM (${candidates} OFFSET $7 LIMIT $8) AS candidate
  )
  SELECT position, crawl_id AS "crawlId", url_id AS "urlId", start AS "from", span, skip, NULL::bigint AS read
  FROM checked AS entry WHERE CASE WHEN is_match THEN ${isFirstCopy('text_entries')} END
  UNION ALL
  (SELECT position, crawl_id, url_id, start, span, skip, read FROM checked ORDER BY read DESC LIMIT 1)
  LIMIT $6`;

const IN_TEXT = matchesAmong(`
  SELECT entry.*, start, span
  FROM ${windowsOf('text_entries', '$12::integer', '4')}, LATERAL ${textCandidates(`${IN_WINDOWS} AND ${IS_CANDIDATE}`)} AS entry`);

// GIN gathers a prefix's matches in all windows each time that it is asked, so it is asked once.
const IN_TEXT_AT_ONCE = matchesAmong(
  `SELECT *, 0 AS start, $12::integer AS span FROM ${textCandidates(IS_CANDIDATE)} AS entry`,
);

/** The tiers from `start` on that can have matches of their own, each with its place and its tsqueries, $1 to $3. */
function* tiersFrom<T extends Tier>(tiers: T[], start: Place): Generator<[T, Place, (string | null)[]]> {
  for (const [number, tier] of tiers.entries()) {
    const above = tiers.slice(0, number).map(({ matches }) => matches);
    if (number < start.tier || above.includes(tier.matches)) continue;
    const place = number === start.tier ? start : { ...START, tier: number };
    yield [tier, place, [tier.candidates, tier.matches, number > 0 ? anyOf(above) : null]];
  }
}

/** The next `limit` matches up to the position `last`, tier by tier, without copies of pages that come before them. */
export async function walkTitles(sql: Sql, tiers: Tier[], start: Place, last: number, limit: number): Promise<Match[]> {
  const found: Match[] = [];
  for (const [{ hasPrefix }, { tier, from }, queries] of tiersFrom(tiers, start)) {
    // GIN gathers a prefix's matches in all windows each time, so then ever more windows are asked for at once.
    const parameters = [...queries, from, last, limit - found.length, hasPrefix ? 4 : 1];
    for (const row of await sql.query<Omit<Match, 'next'>>(IN_TITLES, parameters)) {
      found.push({ ...row, next: { ...START, tier, from: row.position + 1 } });
    }
    if (found.length === limit) break;
  }
  return found;
}

export interface TextWalk {
  matches: Match[];
  next: Place;
  /** It ended at the limit of candidates, with fewer matches than were asked for. */
  isCutShort: boolean;
}

/** As `walkTitles`, but the index cannot tell which pages have a phrase, so the candidates to read are limited too. */
export async function walkText(
  sql: Sql,
  tiers: TextTier[],
  start: Place,
  last: number,
  limit: number,
): Promise<TextWalk> {
  type Found = Omit<Match, 'next'> & Omit<Place, 'tier'> & { read: number | null };
  const matches: Match[] = [];
  let unread = start.skip === 0 && last > SMALL_INDEX ? MAX_CANDIDATES.first : MAX_CANDIDATES.later;
  for (const [{ hasPrefix, phrases }, place, queries] of tiersFrom(tiers, start)) {
    const rows = await sql.query<Found>(hasPrefix ? IN_TEXT_AT_ONCE : IN_TEXT, [
      ...queries,
      place.from,
      last,
      limit - matches.length,
      place.skip,
      unread,
      phrases.wanted,
      phrases.excludedWords,
      phrases.excluded,
      Math.min(Math.max(place.span, 1), MAX_SPAN),
    ]);
    for (const { from, span, skip, read, ...page } of rows) {
      const next = { tier: place.tier, from, span, skip };
      if (read === null) matches.push({ ...page, next });
      else unread -= read;
      if (unread === 0 || matches.length === limit) return { matches, next, isCutShort: unread === 0 };
    }
  }
  return { matches, next: END, isCutShort: false };
}

const SHARE_OF_FIRST = `
  SELECT avg(ts_match_vq(terms, $1::tsquery)::integer)::float8 AS share
  FROM (SELECT terms FROM text_entries WHERE position <= $2 ORDER BY position LIMIT 200) AS first`;

/**
 * The share of pages that a common prefix is in, by the oldest ones, since GIN would gather all of its pages first.
 * 0 if the index has to be asked.
 */
export async function shareOfCommonPrefix(sql: Sql, { hasPrefix, matches }: TextTier, last: number): Promise<number> {
  if (!hasPrefix || last <= SMALL_INDEX) return 0;
  const { share } = onlyRow(await sql.query<{ share: number | null }>(SHARE_OF_FIRST, [matches, last]));
  return share !== null && share >= 0.05 ? share : 0;
}
