import { entryOf, type PageOfEntry } from '@crawlfleet/search';
import type { Sql } from '../database.ts';

export const SEARCH_ENTRIES_SQL = `
ALTER TABLE search_entries ALTER language DROP DEFAULT;
COMMENT ON COLUMN search_entries.language IS 'The language that its words are stemmed in.';
`;

// An earlier migration marks an outdated entry with the language ''. An unfinished copy's may have no URL or page yet.
const OUTDATED = `
  SELECT crawl_id AS "crawlId", url_id AS "urlId", coalesce(url, '') AS url, coalesce(host, '') AS host,
    title, lang, charset, charset_source AS "charsetSource"
  FROM (SELECT crawl_id, url_id FROM search_entries WHERE language = '' OFFSET 0) e
  LEFT JOIN LATERAL (SELECT url, host FROM urls WHERE crawl_id = e.crawl_id AND id = e.url_id LIMIT 1) u ON true
  LEFT JOIN LATERAL (
    SELECT title, lang, charset, charset_source FROM pages WHERE crawl_id = e.crawl_id AND url_id = e.url_id LIMIT 1) p ON true`;

const SAVE = `
  UPDATE search_entries AS entry SET language = page.language, terms = page.terms
  FROM json_to_recordset($1::json) AS page ("crawlId" integer, "urlId" bigint, language text, terms tsvector)
  WHERE entry.crawl_id = page."crawlId" AND entry.url_id = page."urlId"`;

/** Makes the outdated entries again from their pages' rows. Each keeps its place in the order of results. */
export async function indexAgain(sql: Sql): Promise<void> {
  // Without this, each batch may read the whole table to find its rows.
  await sql.query(`DECLARE outdated NO SCROLL CURSOR FOR ${OUTDATED}; SET LOCAL enable_seqscan = off`);
  for (;;) {
    const pages = await sql.query<PageOfEntry & { crawlId: number; urlId: number }>('FETCH 1000 FROM outdated');
    if (pages.length === 0) break;
    const entries = pages.map(({ crawlId, urlId, ...page }) => ({ crawlId, urlId, ...entryOf(crawlId, page) }));
    await sql.query(SAVE, [JSON.stringify(entries)]);
  }
  await sql.query('CLOSE outdated; SET LOCAL enable_seqscan = on');
}
