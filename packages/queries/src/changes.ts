import { onlyRow, type Parameter, type Sql } from '@crawlfleet/database';
import type { ChangeFilter, ChangeLine, PageVersion } from '@crawlfleet/model';
import { scan, type ListPage, type Paging } from './lists/scan.ts';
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

const URL_OF = '(SELECT url FROM urls WHERE crawl_id = $1 AND id = c.url_id)';

// The counters go by the rows' `change`, which outlasts a cancelled round. So a line of the last recrawl does too.
const CHANGE_OF_ROW = `(
  SELECT change FROM pages WHERE crawl_id = $1 AND url_id = c.url_id AND change IN ('new', 'changed', 'gone')
    AND c.id = (SELECT max(id) FROM changes WHERE crawl_id = $1 AND url_id = c.url_id))`;

const MATCHING = `
  FROM changes c WHERE crawl_id = $1 AND position > $2 AND position <= $3
    AND ($4::text IS NULL OR strpos(lower(${URL_OF}), lower($4)) > 0)
    AND CASE WHEN $5::boolean THEN ${CHANGE_OF_ROW} ELSE change END = ANY($6::text[])`;

const lines = (order: string): string => `
  SELECT ${URL_OF}, url_id AS "urlId", change, at, position,
    before, after, ${recordOf('before')} AS "beforeRecord", ${recordOf('after')} AS "afterRecord"
  ${MATCHING} ORDER BY position ${order} LIMIT $7`;

/** Positions in the log: after one, and up to another. */
export interface ChangeRange {
  after: number;
  last: number;
}

function valuesOf(crawlId: number, { after, last }: ChangeRange, filter: ChangeFilter): Parameter[] {
  // Stored URLs have these escaped.
  const contains = filter.contains?.trim().replace(/[^!-~]+/g, (text) => encodeURIComponent(text));
  const changes = filter.change ? [filter.change] : ['new', 'changed', 'gone'];
  return [crawlId, after, last, contains || null, filter.lastRecrawl ?? false, changes];
}

/** The first `limit` that match, oldest first. */
export function changesByPosition(
  sql: Sql,
  crawlId: number,
  range: ChangeRange,
  filter: ChangeFilter,
  limit: number,
): Promise<StoredChange[]> {
  return sql.query<StoredChange>(lines('ASC'), [...valuesOf(crawlId, range, filter), limit]);
}

/** Newest first, so a page begins below the position `after`. */
export function listChanges(
  sql: Sql,
  crawlId: number,
  filter: ChangeFilter,
  paging: Paging<number>,
): Promise<ListPage<StoredChange, number>> {
  return scan<StoredChange, number>(
    paging,
    async (below, size, wanted) => {
      const range = { after: below - 1 - size, last: below - 1 };
      return {
        matches: await sql.query<StoredChange>(lines('DESC'), [...valuesOf(crawlId, range, filter), wanted]),
        end: range.after > 0 ? range.after + 1 : null,
      };
    },
    ({ position }) => position,
  );
}

export async function countChanges(
  sql: Sql,
  crawlId: number,
  range: ChangeRange,
  filter: ChangeFilter,
): Promise<number> {
  const rows = await sql.query<{ count: number }>(`SELECT count(*) ${MATCHING}`, valuesOf(crawlId, range, filter));
  return onlyRow(rows).count;
}
