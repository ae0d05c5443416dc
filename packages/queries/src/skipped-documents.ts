import type { Sql } from '@crawlfleet/database';
import { DOCUMENT_PATTERNS } from '@crawlfleet/model';

const { type, name, vagueType, otherName } = DOCUMENT_PATTERNS;
const PATH = `(SELECT substring(url from '//[^/]*([^?#]*)') FROM urls WHERE crawl_id = p.crawl_id AND id = p.url_id)`;

/** `looksLikeDocument`, as a condition on `pages p`. A row has no Content-Disposition to go by. */
const LOOKS_LIKE_DOCUMENT = `
  p.kind IS NULL AND p.status < 300 AND p.content_type !~* 'html'
  AND (p.content_type ~* '${type}' OR ${PATH} ~* '${name}' OR p.content_type ~* '${vagueType}' AND ${PATH} !~* '${otherName}')`;

export const IS_SKIPPED_DOCUMENT = `p.state = 'skipped' AND ${LOOKS_LIKE_DOCUMENT}`;

/** Skipped or stored. Whatever its type and name, a file that was read as a document has a title but no charset. */
export const IS_DOCUMENT = `
  ${IS_SKIPPED_DOCUMENT}
  OR p.state = 'done' AND p.kind IS NULL AND p.charset IS NULL AND (p.title IS NOT NULL OR ${LOOKS_LIKE_DOCUMENT})`;

export async function countSkippedDocuments(sql: Sql, crawlId: number): Promise<number> {
  const statement = `SELECT count(*) FROM pages p WHERE crawl_id = $1 AND ${IS_SKIPPED_DOCUMENT}`;
  return (await sql.query<{ count: number }>(statement, [crawlId]))[0]?.count ?? 0;
}
