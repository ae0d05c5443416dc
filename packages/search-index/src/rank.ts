// Reads what BM25F needs to know of a query's terms and of its matches.
import type { Sql } from '@crawlfleet/database';
import {
  idfOf,
  keysOf,
  patternOf,
  prefixesOf,
  scoreOf,
  titleKey,
  weighPage,
  WEIGHT_SCALE,
  type PageWithUrl,
  type RatedTerm,
  type Term,
} from '@crawlfleet/search';
import { textTier, type TextTier } from './tiers.ts';
import { END, shareOfCommonPrefix, SMALL_INDEX, START, walkText, type Match } from './walk.ts';

/** A term's frequency is extrapolated from where its first so many matches lie. In a large index each costs more. */
const SAMPLE = { small: 500, large: 150 };

export async function rateTerms(sql: Sql, terms: Term[], last: number): Promise<RatedTerm[]> {
  // A single term's rarity changes no order.
  if (terms.length === 1) return terms.map((term) => ({ ...term, idf: 1 }));
  const [oldest] = await sql.query<{ position: number | null }>('SELECT min(position) AS position FROM text_entries');
  const pagesUpTo = (position: number): number => Math.max(position - (oldest?.position ?? 0) + 1, 1);
  const shareOf = async (words: TextTier): Promise<number> => {
    const { matches, next } = await walkText(
      sql,
      [words],
      START,
      last,
      last > SMALL_INDEX ? SAMPLE.large : SAMPLE.small,
    );
    if (next === END) return matches.length / pagesUpTo(last);
    // Rows come in the table's order, where a few much later ones fill gaps. So the highest positions are left out.
    const positions = matches.map(({ position }) => position).sort((one, other) => one - other);
    const early = positions.slice(0, Math.ceil(positions.length * 0.75));
    return early.length / pagesUpTo(early.at(-1) ?? last);
  };
  const rated: RatedTerm[] = [];
  for (const term of terms) {
    const phrases = { wanted: [], excluded: [], excludedWords: [] };
    const words = { ...textTier({ terms: [term], excluded: [], filters: [] }), phrases };
    const share = (await shareOfCommonPrefix(sql, words, last)) || (await shareOf(words));
    rated.push({ ...term, idf: idfOf(share * pagesUpTo(last), pagesUpTo(last)) });
  }
  return rated;
}

export interface Scored {
  crawlId: number;
  urlId: number;
  isExactTitle: boolean;
  score: number;
}

// A vector's keys are sorted by their bytes, so width_bucket finds those with a prefix by bisection.
const KEYS_NEAR_PREFIXES = `CASE WHEN $4::text[] <> '{}' THEN ARRAY(
  SELECT unnest(keys[width_bucket(prefix COLLATE "C", keys) : width_bucket(prefix || chr(1114111) COLLATE "C", keys)])
  FROM (SELECT tsvector_to_array(terms) AS keys OFFSET 0) AS sorted, unnest($4) AS prefix) END`;

// setweight and ts_filter pick the query's keys out of a vector in a twentieth of the time that unnest takes for all.
const WEIGHTS = `
  SELECT crawl_id AS "crawlId", url_id AS "urlId", tier = 0 AS "isExactTitle", sequence ~ $5 AS "isAsTyped",
    (SELECT json_agg(json_build_array(lexeme, positions[1] / ${WEIGHT_SCALE}::float8))
     FROM unnest(ts_filter(setweight(terms, 'A', $3::text[] || ${KEYS_NEAR_PREFIXES}), '{A}'))
     WHERE lexeme = ANY($3) OR lexeme ^@ ANY($4)) AS weights
  FROM unnest($1::bigint[], $2::integer[]) WITH ORDINALITY AS wanted (position, tier, place)
  CROSS JOIN LATERAL (SELECT * FROM text_entries WHERE position = wanted.position LIMIT 1) t
  ORDER BY place`;

export async function scoreTexts(sql: Sql, matches: Match[], terms: RatedTerm[]): Promise<Scored[]> {
  if (matches.length === 0) return [];
  type Weighed = Omit<Scored, 'score'> & { isAsTyped: boolean; weights: [string, number][] | null };
  const pages = await sql.query<Weighed>(WEIGHTS, [
    matches.map(({ position }) => position),
    matches.map(({ next }) => next.tier),
    terms.flatMap(({ steps }) => steps.flatMap(keysOf)),
    terms.flatMap(prefixesOf),
    terms.map(patternOf).join(''),
  ]);
  return pages.map(({ weights, isAsTyped, ...page }) => ({
    ...page,
    score: scoreOf(terms, new Map(weights), isAsTyped),
  }));
}

const WITHOUT_TEXT = `
  SELECT s.crawl_id AS "crawlId", s.url_id AS "urlId", p.title, p.lang, p.charset, p.charset_source AS "charsetSource",
    (SELECT url FROM urls WHERE crawl_id = s.crawl_id AND id = s.url_id)
  FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (position, place)
  CROSS JOIN LATERAL (SELECT * FROM search_entries WHERE position = wanted.position LIMIT 1) s
  CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = s.crawl_id AND url_id = s.url_id LIMIT 1) p
  WHERE NOT EXISTS (SELECT FROM text_entries WHERE crawl_id = s.crawl_id AND url_id = s.url_id AND position + 0 <= $2 OFFSET 0)
    AND NOT EXISTS (SELECT FROM text_entries WHERE digest = s.digest AND position <= $2 AND ts_match_vq(terms, $3::tsquery) OFFSET 0)
  ORDER BY place`;

/** Scores by title and URL. It leaves out the pages that have text, or a copy that is found by its text. */
export async function scoreTitles(
  sql: Sql,
  matches: Match[],
  terms: RatedTerm[],
  text: { typed: string; last: number; matches: string },
): Promise<Scored[]> {
  if (matches.length === 0) return [];
  const parameters = [matches.map(({ position }) => position), text.last, text.matches];
  const pages = await sql.query<PageWithUrl & { crawlId: number; urlId: number }>(WITHOUT_TEXT, parameters);
  const [exactTitle, asTyped] = [titleKey(text.typed), new RegExp(terms.map(patternOf).join(''))];
  return pages.map((page) => {
    const { weights, sequence } = weighPage(page);
    const isExactTitle = titleKey(page.title ?? '') === exactTitle;
    return { ...page, isExactTitle, score: scoreOf(terms, weights, asTyped.test(sequence)) };
  });
}

export const bestFirst = (one: Scored, other: Scored): number =>
  Number(other.isExactTitle) - Number(one.isExactTitle) || other.score - one.score;
