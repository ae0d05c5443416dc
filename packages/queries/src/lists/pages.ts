import type { Sql } from '@crawlfleet/database';
import type { Row, UrlState } from '@crawlfleet/model';
import { readCounters } from '../counters.ts';
import { lastUrlId, readInBatches, sizeSql, type SizedId } from '../rows.ts';
import { scan, type ListPage, type Paging } from './scan.ts';

export interface PageFilter {
  states?: UrlState[];
  host?: string;
  code?: string;
  /** Its last visit failed or was blocked, whether or not it has kept a good row. */
  hasError?: boolean;
  /** Part of the URL's normal form, in any case. */
  contains?: string;
}

const URL_MATCHES = '($4::text IS NULL OR host = $4) AND ($5::text IS NULL OR strpos(lower(url), lower($5)) > 0)';
const URLS = `SELECT id FROM urls WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND left_out IS NULL AND ${URL_MATCHES}`;
const PAGES = 'SELECT url_id AS id FROM pages WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3';
const IN_STATES = '($6::text[] IS NULL OR state = ANY($6))';

// Set operations read each table's window once, where a join could become a look-up for every row.
function matchingIds({ states, host, contains }: PageFilter, byCode: boolean): string {
  const isAnyUrl = host === undefined && contains === undefined;
  const lookUp = `(SELECT ${URL_MATCHES} FROM urls WHERE crawl_id = $1 AND id = pages.url_id)`;
  if (byCode) return `${PAGES} AND code = ANY($7) AND ${IN_STATES} AND ${isAnyUrl || lookUp}`;
  if (states === undefined) return URLS;
  if (states.includes('queued')) return `${URLS} EXCEPT ${PAGES} AND NOT ${IN_STATES}`;
  return isAnyUrl ? `${PAGES} AND ${IN_STATES}` : `${URLS} INTERSECT ${PAGES} AND ${IN_STATES}`;
}

// The first line gives a type to the parameters that `ids` does not use.
const firstSized = (ids: string): string => `
  WITH unused AS (SELECT $4::text, $5::text, $6::text[], $7::text[])
  SELECT id AS "urlId",
    coalesce((SELECT ${sizeSql({ links: false })} FROM pages WHERE crawl_id = $1 AND url_id = found.id), 0) AS size
  FROM (${ids} ORDER BY id LIMIT $8) found ORDER BY id`;

/** Every row that failed or was blocked has a code, so `pages_by_code` finds those without reading the others. */
async function codesOf(sql: Sql, crawlId: number, { code, states, hasError }: PageFilter): Promise<string[] | null> {
  if (code !== undefined) return [code];
  if (!hasError && !states?.every((state) => state === 'failed' || state === 'blocked')) return null;
  return Object.keys((await readCounters(sql, crawlId)).code);
}

/** A crawl's rows in the order of discovery. */
export async function listPages(
  sql: Sql,
  crawlId: number,
  filter: PageFilter,
  paging: Paging<number>,
): Promise<ListPage<Row, number>> {
  const [lastId, codes] = await Promise.all([lastUrlId(sql, crawlId), codesOf(sql, crawlId, filter)]);
  const statement = firstSized(matchingIds(filter, codes !== null));
  const conditions = [filter.host ?? null, filter.contains ?? null, filter.states ?? null, codes];
  const { results: ids, next } = await scan<SizedId, number>(
    paging,
    async (after, size, wanted) => ({
      matches: await sql.query<SizedId>(statement, [crawlId, after, after + size, ...conditions, wanted]),
      end: after + size < lastId ? after + size : null,
    }),
    ({ urlId }) => urlId,
  );
  const rows: Row[] = [];
  for await (const read of readInBatches(sql, crawlId, ids, { links: false })) rows.push(...read.map(({ row }) => row));
  // A URL may have changed its state between the two queries.
  return { results: rows.filter(({ state }) => filter.states?.includes(state) ?? true), next };
}
