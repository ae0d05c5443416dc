import type { Sql } from '@crawlfleet/database';
import { recordedKind, URL_KINDS, URL_STATES, type Row } from '@crawlfleet/model';
import { readCounters, type Counters } from '../counters.ts';
import { lastUrlId, readInBatches, sizeSql, type SizedId } from '../rows.ts';
import { countInWindows, type ListCount } from './count.ts';
import { matchingIds, type PageFilter } from './page-filter.ts';
import { scan, type ListPage, type Paging } from './scan.ts';

const firstSized = (ids: string, limit: string): string => `
  SELECT id AS "urlId",
    coalesce((SELECT ${sizeSql({ links: false })} FROM pages WHERE crawl_id = $1 AND url_id = found.id), 0) AS size
  FROM (${ids} ORDER BY id LIMIT ${limit}) found ORDER BY id`;

/** A crawl's rows in the order of discovery. */
export async function listPages(
  sql: Sql,
  crawlId: number,
  filter: PageFilter,
  paging: Paging<number>,
): Promise<ListPage<Row, number>> {
  const [lastId, { query, values }] = await Promise.all([lastUrlId(sql, crawlId), matchingIds(sql, crawlId, filter)]);
  const statement = firstSized(query, `$${4 + values.length}`);
  const { results: ids, next } = await scan<SizedId, number>(
    paging,
    async (after, size, wanted) => ({
      matches: await sql.query<SizedId>(statement, [crawlId, after, after + size, ...values, wanted]),
      end: after + size < lastId ? after + size : null,
    }),
    ({ urlId }) => urlId,
  );
  const rows: Row[] = [];
  for await (const read of readInBatches(sql, crawlId, ids, { links: false })) rows.push(...read.map(({ row }) => row));
  // A URL may have changed its state between the two queries.
  return { results: rows.filter(({ state }) => filter.states?.includes(state) ?? true), next };
}

const sum = (counts: (number | undefined)[]): number => counts.reduce((total: number, count = 0) => total + count, 0);

/** Undefined if no counters add up to the filter. */
function fromCounters(counters: Counters, filter: PageFilter): number | undefined {
  const { states = URL_STATES, kinds = URL_KINDS, changes, code } = filter;
  const given = Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : name));
  if (given.length === 1 && code !== undefined) return counters.code[code] ?? 0;
  if (given.length === 1 && changes) return sum(changes.map((change) => counters.change[change]));
  if (given.some((name) => name !== 'states' && name !== 'kinds')) return undefined;
  // Pages, sitemaps and feeds share their counters, and queued URLs of every kind share one.
  const facets = new Set(kinds.map(recordedKind));
  const others = URL_KINDS.filter((kind) => !kinds.includes(kind));
  if (others.some((kind) => states.includes('queued') || facets.has(recordedKind(kind)))) return undefined;
  return sum([...facets].flatMap((facet) => states.map((state) => counters[facet ?? 'state'][state])));
}

export async function countPages(sql: Sql, crawlId: number, filter: PageFilter, countMs?: number): Promise<ListCount> {
  const known = fromCounters(await readCounters(sql, crawlId), filter);
  if (known !== undefined) return { total: known, isTotalExact: true };
  const { query, values } = await matchingIds(sql, crawlId, filter);
  return countInWindows(sql, crawlId, `SELECT count(*) FROM (${query}) found`, values, countMs);
}
