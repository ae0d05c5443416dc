import type { Statement } from '@crawlfleet/database';
import { entryOf, type PageOfEntry } from '@crawlfleet/search';

export interface PageToIndex extends PageOfEntry {
  urlId: number;
  digest: string | null;
}

/** Adds pages to search, or brings them up to date. A page keeps its place in the order of results. */
export function indexPages(crawlId: number, pages: PageToIndex[]): Statement[] {
  if (pages.length === 0) return [];
  // One statement cannot write a row twice.
  const latest = new Map(pages.map((page) => [page.urlId, page]));
  const entries = Array.from(latest.values(), (page) => ({
    id: page.urlId,
    digest: page.digest,
    ...entryOf(crawlId, page),
  }));
  return [
    [
      `INSERT INTO search_entries AS entry (crawl_id, url_id, digest, language, terms)
     SELECT $1, id, hashtextextended(digest, 0), language, terms
     FROM json_to_recordset($2::json) AS page (id bigint, digest text, language text, terms tsvector)
     ON CONFLICT (crawl_id, url_id) DO UPDATE SET digest = excluded.digest, language = excluded.language, terms = excluded.terms
     WHERE (entry.digest, entry.terms) IS DISTINCT FROM (excluded.digest, excluded.terms)`,
      [crawlId, JSON.stringify(entries)],
    ],
  ];
}

export function unindexPages(crawlId: number, urlIds: number[]): Statement[] {
  if (urlIds.length === 0) return [];
  return ['search_entries', 'text_entries'].map((table) => [
    `DELETE FROM ${table} WHERE crawl_id = $1 AND url_id = ANY ($2::bigint[])`,
    [crawlId, urlIds],
  ]);
}
