import type { Sql } from '@crawlfleet/database';
import type { ChangeLine, PageVersion } from '@crawlfleet/model';
import type { RecordLocation } from './rows.ts';

export interface StoredChange extends Pick<ChangeLine, 'url' | 'change'> {
  urlId: number;
  position: number;
  at: Date;
  before: PageVersion | null;
  after: PageVersion;
  /** Null when the version had no bytes, or they were dropped. */
  beforeRecord: RecordLocation | null;
  afterRecord: RecordLocation | null;
}

const recordOf = (side: string): string => `(
  SELECT json_build_object(
    'location', location, 'key', key, 'offset', c.${side} -> 'spanOffset', 'length', c.${side} -> 'spanLength')
  FROM segments WHERE id = c.${side}_segment_id)`;

/** The changes with positions after one number and up to another, in that order. */
export function changesByPosition(sql: Sql, crawlId: number, after: number, last: number): Promise<StoredChange[]> {
  return sql.query<StoredChange>(
    `SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = c.url_id), url_id AS "urlId", change, at, position,
       before, after, ${recordOf('before')} AS "beforeRecord", ${recordOf('after')} AS "afterRecord"
     FROM changes c WHERE crawl_id = $1 AND position > $2 AND position <= $3 ORDER BY position`,
    [crawlId, after, last],
  );
}
