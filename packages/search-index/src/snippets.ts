import type { Sql } from '@crawlfleet/database';
import type { StoredRow } from '@crawlfleet/queries';
import { NO_SNIPPET, snippetOf, unpackBody, type Snippet, type Term } from '@crawlfleet/search';

const READ_AT_ONCE = 20;

const BODIES = `
  SELECT (SELECT body FROM text_entries WHERE crawl_id = wanted.crawl_id AND url_id = wanted.id)
  FROM unnest($1::integer[], $2::bigint[]) WITH ORDINALITY AS wanted (crawl_id, id, place) ORDER BY place`;

type Page = Pick<StoredRow, 'crawlId' | 'urlId'>;

const keyOf = ({ crawlId, urlId }: Page): string => `${crawlId} ${urlId}`;

/** One for each row, in order, or none if text was not searched. */
export async function snippetsOf(
  sql: Sql,
  rows: StoredRow[],
  matches: (Page & { terms?: Term[] })[],
): Promise<Snippet[]> {
  if (!matches[0]?.terms) return [];
  const termsByPage = new Map(matches.map((match) => [keyOf(match), match.terms]));
  const snippets: Snippet[] = [];
  while (snippets.length < rows.length) {
    const some = rows.slice(snippets.length, snippets.length + READ_AT_ONCE);
    const bodies = await sql.query<{ body: Uint8Array | null }>(BODIES, [
      some.map(({ crawlId }) => crawlId),
      some.map(({ urlId }) => urlId),
    ]);
    for (const [at, page] of some.entries()) {
      const body = bodies[at]?.body;
      snippets.push(body ? snippetOf(unpackBody(body), termsByPage.get(keyOf(page)) ?? [], page.row) : NO_SNIPPET);
    }
  }
  return snippets;
}
