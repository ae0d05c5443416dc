// Pages without indexed text take part in a search in text by their titles and URLs.
import type { Sql } from '@crawlfleet/database';
import { patternOf, titleKey, weighPage, type PageWithUrl } from '@crawlfleet/search';
import type { Candidate, CandidateSearch } from './text-candidates.ts';
import type { TextCursor } from './text-cursor.ts';
import { titleMatches, type TitleSearch } from './title-matches.ts';

const WITHOUT_TEXT = `
  SELECT wanted.crawl_id AS "crawlId", wanted.id AS "urlId", p.title, p.lang, p.charset,
    p.charset_source AS "charsetSource", (SELECT url FROM urls WHERE crawl_id = wanted.crawl_id AND id = wanted.id)
  FROM unnest($1::integer[], $2::bigint[]) WITH ORDINALITY AS wanted (crawl_id, id, place)
  CROSS JOIN LATERAL (SELECT * FROM search_entries WHERE crawl_id = wanted.crawl_id AND url_id = wanted.id LIMIT 1) s
  CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = wanted.crawl_id AND url_id = wanted.id LIMIT 1) p
  WHERE s.position <= $3
    AND NOT EXISTS (SELECT FROM text_entries WHERE crawl_id = s.crawl_id AND url_id = s.url_id AND position + 0 <= $4 OFFSET 0)
    AND NOT EXISTS (SELECT FROM text_entries WHERE digest = s.digest AND position <= $4 AND ts_match_vq(terms, $5::tsquery) OFFSET 0)
  ORDER BY place`;

export async function titleCandidates(
  sql: Sql,
  search: TitleSearch,
  { terms, conditions }: CandidateSearch,
  { titles, lastTitle, lastText }: TextCursor,
  limit: number,
): Promise<{ candidates: Candidate[]; next: string | null }> {
  if (titles === null) return { candidates: [], next: null };
  const { matches, next } = await titleMatches(sql, { ...search, cursor: titles, limit });
  const pages = await sql.query<PageWithUrl & { crawlId: number; urlId: number }>(WITHOUT_TEXT, [
    matches.map(({ crawlId }) => crawlId),
    matches.map(({ urlId }) => urlId),
    lastTitle,
    lastText,
    conditions.matches,
  ]);
  const typed = titleKey(search.query.terms.map(({ text }) => text).join(' '));
  const asTyped = new RegExp(terms.map(patternOf).join(''));
  const candidates = pages.map(({ crawlId, urlId, ...page }) => {
    const { weights, sequence } = weighPage(page);
    return {
      crawlId,
      urlId,
      weights,
      isExactTitle: titleKey(page.title ?? '') === typed,
      isAsTyped: asTyped.test(sequence),
    };
  });
  return { candidates, next };
}
