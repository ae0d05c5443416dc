import type { Sql } from '@crawlfleet/database';
import {
  anyOf,
  commonestOf,
  IN_TITLE,
  IN_URL,
  keysOf,
  termsOf,
  tokenLexeme,
  unpackBody,
  type Language,
} from '@crawlfleet/search';
import { END } from './walk.ts';
import type { Cursor } from './cursor.ts';
import { textTier, titleTier, type Wanted } from './tiers.ts';

/** The pages that are read to choose between a word's variants. */
const SAMPLE = 20;
/** GIN tests each match against every lexeme of its query, so the variants are asked for in groups. */
const GROUP = 64;

// The first window of positions has enough of a common word, and a rare one costs little in all the others together.
const sampleOf = (table: string, body: string): string => `
  WITH span AS (SELECT min(position) >> 15 AS first, max(position) >> 15 AS last FROM ${table})
  SELECT concat_ws(' ', (SELECT title FROM pages WHERE crawl_id = e.crawl_id AND url_id = e.url_id),
      (SELECT url FROM urls WHERE crawl_id = e.crawl_id AND id = e.url_id)) AS heading, ${body} AS body
  FROM span, LATERAL (
    VALUES (ARRAY[first]), (ARRAY(SELECT generate_series(first + 1, least(first + 4, last)))),
      (ARRAY(SELECT generate_series(first + 5, last))) OFFSET 0
  ) AS windows (numbers), LATERAL (
    SELECT DISTINCT position, crawl_id, url_id FROM unnest($1::tsquery[]) AS variants (query), LATERAL (
      SELECT position, crawl_id, url_id FROM ${table}
      WHERE cardinality(numbers) > 0 AND ARRAY[position >> 15] && numbers AND terms @@ query LIMIT ${SAMPLE}
    ) AS some_pages
    ORDER BY position LIMIT ${SAMPLE}
  ) AS e
  LIMIT ${SAMPLE}`;

const IN_TITLES = sampleOf('search_entries', 'NULL::bytea');
const IN_TEXT = sampleOf('text_entries', '(SELECT body FROM text_entries WHERE position = e.position)');

/** Of a word's variants, the commonest in the pages that hold the `rest` of the query. */
export async function bestVariant(
  sql: Sql,
  variants: string[],
  rest: Wanted,
  languages: Language[],
  { text, titles }: Cursor,
): Promise<string | undefined> {
  const sample = async (statement: string, lexemes: string[], others: string): Promise<string[]> => {
    const groups = Array.from({ length: Math.ceil(lexemes.length / GROUP) }, (_, at) =>
      anyOf(lexemes.slice(at * GROUP, (at + 1) * GROUP)),
    );
    const queries =
      rest.terms.length + rest.filters.length > 0 ? groups.map((group) => `${group} & ${others}`) : groups;
    const pages = await sql.query<{ heading: string; body: Uint8Array | null }>(statement, [queries]);
    return pages.map(({ heading, body }) =>
      [heading, ...(body ? unpackBody(body) : []).map((section) => section.text)].join(' '),
    );
  };
  const texts: string[] = [];
  if (text.tier < END.tier) {
    const keys = termsOf(variants.join(' '), languages).flatMap(({ steps }) => steps.flatMap(keysOf));
    const lexemes = Array.from(new Set(keys), (key) => `'${key}'`);
    texts.push(...(await sample(IN_TEXT, lexemes, textTier(rest).candidates)));
  }
  if (titles.tier < END.tier) {
    const lexemes = variants.flatMap((variant) => [tokenLexeme(IN_TITLE, variant), tokenLexeme(IN_URL, variant)]);
    texts.push(...(await sample(IN_TITLES, lexemes, titleTier(rest).candidates)));
  }
  return commonestOf(variants, texts);
}
