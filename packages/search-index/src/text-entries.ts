// Writes the full-text index. Indexing a page twice is harmless, so a backlog entry is removed only with its last page.
import { crawlById, shareCrawl, type Database, type Sql, type Statement } from '@crawlfleet/database';
import { READER_FINGERPRINT, type Settings, type Span } from '@crawlfleet/model';
import { crawlLexeme, hostLexemes, portLexemes, type PageWithUrl, type TextEntry } from '@crawlfleet/search';

export interface UnindexedPage extends PageWithUrl {
  urlId: number;
  host: string;
  /** Null if its bytes cannot be read, so that it has only its title and URL. */
  span: Span | null;
  source: string;
}

export interface IndexedPage extends TextEntry {
  page: UnindexedPage;
}

/** A backlog entry. */
interface Entry {
  id: number;
  crawlId: number;
  settingsVersion: number;
  segment: { id: number } | null;
  items: { urlId: number }[];
}

/** `$2` is `readingOf` the settings. */
const SOURCE = `hashtextextended(concat_ws(' ', $2::text, p.digest, p.text_hash, p.title, p.lang, p.charset, p.rendered), 0)`;

const readingOf = ({ content, drop }: Settings): string => JSON.stringify([READER_FINGERPRINT, content, drop]);

// A page that has moved to another segment has a later backlog entry. One without bytes keeps the text that it has.
const UNINDEXED = `
  SELECT u.id AS "urlId", u.url, u.host, p.title, p.lang, p.charset, p.charset_source AS "charsetSource",
    ${SOURCE}::text AS source,
    CASE WHEN $4::bigint IS NOT NULL THEN json_build_object('offset', span_offset, 'length', span_length) END AS span
  FROM unnest($3::bigint[]) AS wanted (id)
  CROSS JOIN LATERAL (SELECT FROM search_entries WHERE crawl_id = $1 AND url_id = wanted.id LIMIT 1) searchable
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = wanted.id LIMIT 1) u
  CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = wanted.id LIMIT 1) p
  LEFT JOIN LATERAL (SELECT source FROM text_entries WHERE crawl_id = $1 AND url_id = wanted.id LIMIT 1) t ON true
  WHERE (SELECT id FROM segments WHERE id = p.segment_id) IS NOT DISTINCT FROM $4
    AND (t.source IS NULL OR $4 IS NOT NULL AND t.source <> ${SOURCE})`;

/** Those of the entry's pages whose text in the index is missing or out of date. */
export async function unindexedPages(sql: Sql, entry: Entry, settings: Settings): Promise<UnindexedPage[]> {
  if (!settings.fullText) return [];
  const urlIds = entry.items.map(({ urlId }) => urlId);
  return sql.query<UnindexedPage>(UNINDEXED, [entry.crawlId, readingOf(settings), urlIds, entry.segment?.id ?? null]);
}

// With these locks, a page that is replaced or hidden meanwhile is either seen to be, or is dealt with after this commit.
const LOCK = 'SELECT FROM search_entries WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) ORDER BY url_id FOR UPDATE';

const SAVE = `
  INSERT INTO text_entries (crawl_id, url_id, digest, source, terms, sequence, body)
  SELECT $1, id, s.digest, source, terms, sequence, decode(body, 'base64')
  FROM json_to_recordset($3::json) AS entry (id bigint, source bigint, terms tsvector, sequence text, body text)
  CROSS JOIN LATERAL (SELECT digest FROM search_entries WHERE crawl_id = $1 AND url_id = entry.id LIMIT 1) s
  WHERE source = (SELECT ${SOURCE} FROM pages p WHERE crawl_id = $1 AND url_id = entry.id)
  ON CONFLICT (crawl_id, url_id) DO UPDATE SET digest = excluded.digest, source = excluded.source,
    terms = excluded.terms, sequence = excluded.sequence, body = excluded.body`;

/** False, with nothing saved, if the crawl's settings have changed since the entry was claimed. */
export function saveTexts(database: Database, entry: Entry, pages: IndexedPage[], isLast: boolean): Promise<boolean> {
  const { crawlId } = entry;
  const rows = pages.map(({ page: { urlId, url, host, source }, terms, sequence, body }) => {
    return {
      id: urlId,
      source,
      terms: [crawlLexeme(crawlId), hostLexemes(host), portLexemes(url), terms].join(' '),
      sequence,
      body,
    };
  });
  return database.session(async (sql) => {
    const crawl = await crawlById(sql, crawlId);
    if (crawl?.settingsVersion !== entry.settingsVersion) return false;
    const statements: Statement[] = [
      ...shareCrawl(crawl),
      [LOCK, [crawlId, rows.map(({ id }) => id)]],
      [SAVE, [crawlId, readingOf(crawl.settings), JSON.stringify(rows)]],
    ];
    if (isLast) statements.push(['DELETE FROM backlog WHERE id = $1', [entry.id]]);
    await sql.batch({ statements });
    return true;
  });
}
