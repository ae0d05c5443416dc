import type { Sql } from '@crawlfleet/database';
import type { Span } from '@crawlfleet/model';

/** A page as it is stored before its revisit is recorded. */
export interface StoredVersion extends Span {
  urlId: number;
  digest: string | null;
  textHash: string | null;
  segmentId: number;
  location: string;
  key: string;
}

/** Those of these pages that were read in another way than `readWith`, and whose bytes are still stored. */
export function versionsReadOtherwise(
  sql: Sql,
  crawlId: number,
  urlIds: number[],
  readWith: string,
): Promise<StoredVersion[]> {
  return sql.query<StoredVersion>(
    `SELECT p.url_id AS "urlId", p.digest, p.text_hash AS "textHash", s.id AS "segmentId", s.location, s.key,
       p.span_offset AS "offset", p.span_length AS length
     FROM pages p CROSS JOIN LATERAL (SELECT * FROM segments WHERE id = p.segment_id LIMIT 1) s
     WHERE p.crawl_id = $1 AND p.url_id = ANY($2::bigint[]) AND p.state = 'done' AND p.read_with IS DISTINCT FROM $3`,
    [crawlId, urlIds, readWith],
  );
}
