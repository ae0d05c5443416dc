import type { Sql } from '@crawlfleet/database';
import type { Query } from '@crawlfleet/search';

const WITHOUT_TEXT = `
  SELECT FROM crawls WHERE ($1::integer IS NULL OR id = $1) AND NOT settings @> '{"fullText": true}' LIMIT 1`;

/** Says what of the query was not searched for, and why there are no results. */
export async function hintFor(sql: Sql, query: Query, isEmpty: boolean, crawlId?: number): Promise<string | null> {
  const hasWords = query.terms.length + query.sites.length > 0;
  const hints: string[] = [];
  if (query.ignored.length > 0) {
    hints.push(`Punctuation and symbols are not indexed, so ${query.ignored.join(' ')} cannot be searched for.`);
    if (!hasWords) hints.push('Try a word that stands near it.');
  } else if (!hasWords) {
    const excludes = query.excluded.length + query.excludedSites.length > 0;
    hints.push(excludes ? 'Exclusions alone find nothing. Add a word to find.' : 'Give a word to find.');
  }
  if (hasWords && isEmpty) {
    hints.push('Nothing matches.');
    const lacksText = query.terms.length > 0 && (await sql.query(WITHOUT_TEXT, [crawlId ?? null])).length > 0;
    if (lacksText) hints.push('Text is searched only in crawls with --full-text.');
    else if (query.terms.length > 1) hints.push('Try fewer words.');
  }
  return hints.join(' ') || null;
}
