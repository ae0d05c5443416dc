// Reads text_entries through its GIN index, one window of 32,768 positions after another as find-matches.ts does.
// All of it needs a transaction that has begun with `PLAN_FOR_WINDOWS`.
import type { Parameter, Sql } from '@crawlfleet/database';
import { keysOf, patternOf, prefixesOf, WEIGHT_SCALE, type Term, type Weights } from '@crawlfleet/search';
import { anyOf } from './lexemes.ts';
import { allOf, conditionsOf, type Conditions } from './text-queries.ts';

/** A term's frequency is extrapolated from where its first so many matches lie. */
const SAMPLE = 500;

/** `$1` is the last position that the search sees, `$2` the first window and `$3` a tsquery. */
const inWindows = (columns: string, condition = 'true'): string => `(
  WITH RECURSIVE windows (number) AS (
    SELECT $2::bigint - 1
    UNION ALL
    SELECT (SELECT min(position) >> 15 FROM text_entries WHERE position >= (number + 1) << 15)
    FROM windows WHERE number < $1::bigint >> 15
  )
  SELECT found.* FROM windows, LATERAL (
    SELECT position, ${columns} FROM text_entries
    WHERE ARRAY[position >> 15] && ARRAY[number] AND terms @@ $3::tsquery AND position + 0 <= $1 AND ${condition}
    OFFSET 0
  ) found
  WHERE number >= $2
)`;

// A CASE keeps the order, so that the sequence is fetched only for a page that has the words.
const MATCHES = `CASE WHEN ts_match_vq(terms, $4::tsquery) THEN sequence ~ ALL($5::text[]) AND NOT EXISTS (
    SELECT FROM unnest($6::tsquery[], $7::text[]) AS phrase (words, pattern)
    WHERE CASE WHEN ts_match_vq(terms, words) THEN sequence ~ pattern END) END`;

const parametersOf = ({ candidates, matches, phrases, excludedPhrases }: Conditions): Parameter[] => [
  candidates,
  matches,
  phrases,
  excludedPhrases.map(({ terms }) => terms),
  excludedPhrases.map(({ pattern }) => pattern),
];

export async function hasMatch(sql: Sql, last: number, conditions: Conditions): Promise<boolean> {
  const statement = `SELECT FROM ${inWindows('url_id', MATCHES)} entry LIMIT 1`;
  return (await sql.query(statement, [last, 0, ...parametersOf(conditions)])).length > 0;
}

/** About how many pages there are, and how many of them hold the term's words. */
export async function frequencyOf(sql: Sql, last: number, term: Term): Promise<{ matches: number; pages: number }> {
  const [sample] = await sql.query<{ count: number; first: number; reached: number }>(
    `SELECT count(*), max(position) AS reached, (SELECT min(position) FROM text_entries) AS first
     FROM (SELECT position FROM ${inWindows('url_id')} entry LIMIT ${SAMPLE}) sample`,
    [last, 0, conditionsOf([term]).candidates],
  );
  const { count = 0, first = 0, reached = 0 } = sample ?? {};
  const pages = Math.max(last - first + 1, count);
  return { matches: count < SAMPLE ? count : (count * pages) / (reached - first + 1), pages };
}

export interface Candidate {
  crawlId: number;
  urlId: number;
  weights: Weights;
  isExactTitle: boolean;
  isAsTyped: boolean;
}

/** Where a walk through the matches stands: so many into a window of a tier. */
export interface Walk {
  tier: number;
  window: number;
  skip: number;
}

export interface CandidateSearch {
  last: number;
  /** In the order that they were typed. */
  terms: Term[];
  conditions: Conditions;
  tiers: string[];
}

// setweight and ts_filter pick the query's keys out of a vector in a twentieth of the time that unnest takes for all.
const CANDIDATES = `
  SELECT position, crawl_id AS "crawlId", url_id AS "urlId", sequence ~ $11 AS "isAsTyped",
    (SELECT json_object_agg(lexeme, positions[1])
     FROM unnest(CASE WHEN $10::text[] = '{}' THEN ts_filter(setweight(terms, 'A', $9::text[]), '{A}') ELSE terms END)
     WHERE lexeme = ANY($9) OR lexeme ^@ ANY($10)) AS weights
  FROM (
    SELECT * FROM ${inWindows('crawl_id, url_id, digest, terms, sequence', MATCHES)} entry
    WHERE NOT EXISTS (
      SELECT FROM text_entries AS copy
      WHERE copy.digest = entry.digest AND copy.position < entry.position AND ts_match_vq(copy.terms, $8::tsquery)
      OFFSET 0)
    OFFSET $12 LIMIT $13) chosen`;

/** The next `limit` matches, tier by tier, without copies of earlier pages. `next` is past the last tier at the end. */
export async function findCandidates(
  sql: Sql,
  { last, terms, conditions, tiers }: CandidateSearch,
  start: Walk,
  limit: number,
): Promise<{ candidates: Candidate[]; next: Walk }> {
  type Found = Omit<Candidate, 'weights'> & { position: number; weights: Record<string, number> };
  const candidates: Candidate[] = [];
  for (const [tier, query] of tiers.entries()) {
    if (tier < start.tier) continue;
    const { window, skip } = tier === start.tier ? start : { window: 0, skip: 0 };
    const notAbove = tier > 0 ? [`!${anyOf(tiers.slice(0, tier))}`] : [];
    const found = await sql.query<Found>(CANDIDATES, [
      last,
      window,
      ...parametersOf({
        ...conditions,
        candidates: allOf([query, conditions.candidates]),
        matches: allOf([conditions.matches, ...notAbove]),
      }),
      conditions.matches,
      terms.flatMap(({ steps }) => steps.flatMap(keysOf)),
      terms.flatMap(prefixesOf),
      terms.map(patternOf).join(''),
      skip,
      limit - candidates.length,
    ]);
    for (const { crawlId, urlId, isAsTyped, weights } of found) {
      const scaled = Object.entries(weights).map(([key, weight]): [string, number] => [key, weight / WEIGHT_SCALE]);
      candidates.push({ crawlId, urlId, isAsTyped, isExactTitle: tier === 0, weights: new Map(scaled) });
    }
    if (candidates.length < limit) continue;
    const windows = found.map(({ position }) => Math.floor(position / 2 ** 15));
    const reached = windows.at(-1) ?? window;
    const taken = windows.length - windows.indexOf(reached);
    return { candidates, next: { tier, window: reached, skip: taken + (reached === window ? skip : 0) } };
  }
  return { candidates, next: { tier: tiers.length, window: 0, skip: 0 } };
}
