import type { Database, Sql } from '@crawlfleet/database';
import type { Log } from '@crawlfleet/model';
import { entryOf, type PageOfEntry } from './entries.ts';

const BATCH_SIZE = 1000;

// An older tokenizer's entries have the language ''. With `<=` and ORDER BY they are read by the index, however many they are.
const READ_BATCH = `
  SELECT crawl_id AS "crawlId", url_id AS "urlId", coalesce(url, '') AS url, coalesce(host, '') AS host,
    title, lang, charset, charset_source AS "charsetSource"
  FROM (SELECT crawl_id, url_id FROM search_entries WHERE language <= '' ORDER BY language LIMIT ${BATCH_SIZE} FOR UPDATE) e
  LEFT JOIN LATERAL (SELECT url, host FROM urls WHERE crawl_id = e.crawl_id AND id = e.url_id LIMIT 1) u ON true
  LEFT JOIN LATERAL (
    SELECT title, lang, charset, charset_source FROM pages WHERE crawl_id = e.crawl_id AND url_id = e.url_id LIMIT 1) p ON true`;

const WRITE_BATCH = `
  UPDATE search_entries AS entry SET language = page.language, terms = page.terms
  FROM json_to_recordset($1::json) AS page ("crawlId" integer, "urlId" bigint, language text, terms tsvector)
  WHERE entry.crawl_id = page."crawlId" AND entry.url_id = page."urlId"`;

/** Indexes again, from their rows, the pages that an older release indexed. Each batch commits, so a stopped run loses little. */
export async function upgradeSearchEntries(database: Database, log: Log): Promise<void> {
  const [first] = await database.query<{ language: string | null }>(
    'SELECT min(language) AS language FROM search_entries',
  );
  if (first?.language !== '') return;
  for (let batches = 1; (await database.transaction(upgradeBatch)) > 0; batches++) {
    if (batches === 2) log.warn({}, 'Indexing the pages of an earlier release again. This search waits for that.');
  }
}

async function upgradeBatch(sql: Sql): Promise<number> {
  await sql.query('SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off');
  const pages = await sql.query<PageOfEntry & { crawlId: number; urlId: number }>(READ_BATCH);
  const entries = pages.map((page) => ({ crawlId: page.crawlId, urlId: page.urlId, ...entryOf(page.crawlId, page) }));
  await sql.query(WRITE_BATCH, [JSON.stringify(entries)]);
  return pages.length;
}
