import { maskUserinfo } from '@crawlfleet/url';
import type { Sql } from './database/database.ts';
import { urlKey } from './encode.ts';

// As maskUserinfo does.
const MASKED = `regexp_replace(url, '^(https?://[^/?#:@]*):[^/?#@]*@', '\\1:***@')`;

const firstUrl = (condition: string): string =>
  `SELECT url FROM urls WHERE crawl_id = $1 AND url LIKE '%@%' AND ${condition} ORDER BY id LIMIT 1`;

/** The URL that `maskUserinfo` made this of. Undefined if the crawl knows no password of that user at that origin. */
export async function unmaskUrl(sql: Sql, crawlId: number, masked: string): Promise<string | undefined> {
  const root = /^https?:\/\/[^/]*\//.exec(masked)?.[0];
  if (root === undefined || maskUserinfo(root) !== root) return undefined;
  // No index has a URL's text. But the password is nearly always a seed's, and seeds come first.
  const [first] = await sql.query<{ url: string }>(firstUrl(`starts_with(${MASKED}, $2)`), [crawlId, root]);
  if (!first) return undefined;
  const likely = first.url.slice(0, first.url.indexOf('@')) + masked.slice(masked.indexOf('@'));
  if ((await sql.query('SELECT FROM urls WHERE key = $1', [urlKey(crawlId, likely)])).length > 0) return likely;
  const [exact] = await sql.query<{ url: string }>(firstUrl(`${MASKED} = $2`), [crawlId, masked]);
  return exact?.url ?? likely;
}
