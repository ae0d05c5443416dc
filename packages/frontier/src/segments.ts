import type { Database, Sql } from '@crawlfleet/database';
import type { SegmentKey } from '@crawlfleet/model';
import { withCrawlTransaction } from './crawl-transaction.ts';

/** Crawls with segments older than their `--keep-bytes`. */
export async function crawlsWithOldSegments(sql: Sql, crawlId: number | null): Promise<number[]> {
  const crawls = await sql.query<{ id: number }>(
    `SELECT id FROM crawls c
     WHERE settings ->> 'keepBytes' IS NOT NULL AND ($1::integer IS NULL OR id = $1)
       AND (SELECT min(stored_at) FROM segments WHERE crawl_id = c.id)
         <= now() - (settings ->> 'keepBytes')::float8 * interval '1 ms'`,
    [crawlId],
  );
  return crawls.map(({ id }) => id);
}

/** Forgets some parsed segments that are past `--keep-bytes`. The caller then deletes their bytes. */
export async function dropOldSegments(database: Database, crawlId: number): Promise<SegmentKey[]> {
  const dropped = await withCrawlTransaction(database, crawlId, async (transaction) => {
    const segments = await transaction.sql.query<SegmentKey & { bytes: number }>(
      // The age is tested twice, since `renewSegment` may commit in between.
      `DELETE FROM segments WHERE stored_at <= now() - $2::float8 * interval '1 ms' AND id = ANY(ARRAY(
         SELECT id FROM segments s
         WHERE crawl_id = $1 AND stored_at <= now() - $2::float8 * interval '1 ms'
           AND NOT EXISTS (SELECT FROM backlog WHERE segment_id = s.id)
           AND NOT EXISTS (SELECT FROM renders WHERE crawl_id = $1 AND segment_id = s.id)
         ORDER BY stored_at LIMIT 500))
       RETURNING location, key, bytes`,
      [crawlId, transaction.crawl.settings.keepBytes],
    );
    for (const { bytes } of segments) transaction.count('total', 'storedBytes', -bytes);
    return segments;
  });
  return dropped ?? [];
}

/** Starts a segment's `--keep-bytes` anew, since some of its bytes were received again. False if it has been dropped. */
export async function renewSegment(sql: Sql, id: number): Promise<boolean> {
  return (await sql.query('UPDATE segments SET stored_at = now() WHERE id = $1 RETURNING id', [id])).length > 0;
}

/** The keys that name no segment. */
export async function unknownKeys(sql: Sql, keys: string[]): Promise<string[]> {
  const known = await sql.query<{ key: string }>('SELECT key FROM segments WHERE key = ANY($1::text[])', [keys]);
  const names = new Set(known.map(({ key }) => key));
  return keys.filter((key) => !names.has(key));
}
