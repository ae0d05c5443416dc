import type { Sql } from '@crawlfleet/database';
import type { Language } from '@crawlfleet/search';

/** Those that some page is stemmed in. It takes one step through the index for each. */
export async function indexedLanguages(sql: Sql): Promise<Language[]> {
  const rows = await sql.query<{ language: Language }>(
    `WITH RECURSIVE found (language) AS (
       SELECT min(language) FROM search_entries WHERE language > ''
       UNION ALL
       SELECT (SELECT min(language) FROM search_entries WHERE language > found.language) FROM found WHERE language IS NOT NULL
     )
     SELECT language FROM found WHERE language IS NOT NULL`,
  );
  return rows.map(({ language }) => language);
}
