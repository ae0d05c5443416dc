import { urlKey, type Sql } from '@crawlfleet/database';
import type { TwinSearch } from '@crawlfleet/url';

/** URLs have no index but that of their hashes, so only so many of a crawl's first are searched by their text. */
export const MAX_SCANNED = 200_000;
const MAX_FOUND = 200;
const MAX_STARTS = 1000;

export interface UrlMatch {
  url: string;
  isDone: boolean;
}

const KNOWN = `u.url, (SELECT state = 'done' FROM pages WHERE crawl_id = $1 AND url_id = u.id) IS TRUE AS "isDone"`;

/** Those of these URLs that the crawl has seen, in their order. */
export function knownUrls(sql: Sql, crawlId: number, normalUrls: string[]): Promise<UrlMatch[]> {
  return sql.query<UrlMatch>(
    `SELECT ${KNOWN} FROM unnest($2::uuid[]) WITH ORDINALITY AS wanted (key, position)
     CROSS JOIN LATERAL (SELECT id, url FROM urls WHERE key = wanted.key LIMIT 1) u ORDER BY position`,
    [crawlId, normalUrls.map((url) => urlKey(crawlId, url))],
  );
}

export function similarUrls(
  sql: Sql,
  crawlId: number,
  { hosts, paths, words }: Omit<TwinSearch, 'urls'>,
): Promise<UrlMatch[]> {
  // The path starts at the first slash after the scheme's two.
  return sql.query<UrlMatch>(
    `SELECT ${KNOWN} FROM (
       SELECT id, url FROM urls
       WHERE crawl_id = $1 AND id <= ${MAX_SCANNED} AND host = ANY($2::text[]) AND url LIKE ALL($4::text[])
         AND split_part(substr(url, 8 + strpos(substr(url, 9), '/')), '?', 1) = ANY($3::text[])
       ORDER BY length(url), id LIMIT ${MAX_FOUND}) u`,
    [crawlId, hosts, paths, words.map((word) => `%${word}%`)],
  );
}

/** The first seeds, and the targets of the first seeds' redirects. */
export async function startingUrls(sql: Sql, crawlId: number): Promise<string[]> {
  const found = await sql.query<{ url: string }>(
    `SELECT id, url FROM urls WHERE crawl_id = $1 AND id <= ${MAX_STARTS} AND depth = 0 AND kind = 'page'
     UNION SELECT url_id, (SELECT url FROM urls WHERE crawl_id = $1 AND id = s.url_id)
     FROM (SELECT url_id FROM seeds WHERE crawl_id = $1 ORDER BY url_id LIMIT ${MAX_STARTS}) s
     ORDER BY id`,
    [crawlId],
  );
  return found.map(({ url }) => url);
}
