import type { Parameter, Sql } from '@crawlfleet/database';
import type { Change, Outcome, UrlKind, UrlState } from '@crawlfleet/model';
import { readCounters } from '../counters.ts';
import { kindHas, ROW_KIND } from '../kinds.ts';

export const PAGE_TRAITS = [
  'error',
  'pending',
  'revisit',
  'dataError',
  'rendered',
  'truncatedRender',
  'awaitingRender',
  'renderFailure',
] as const;
/** `error`: its last visit failed or was blocked, whether or not it has kept a good row. `revisit`: pending, with a row. */
export type PageTrait = (typeof PAGE_TRAITS)[number];

/** Each filter selects what the counter of the same name counts, so that a figure and its list agree. */
export interface PageFilter {
  states?: UrlState[];
  kinds?: UrlKind[];
  changes?: Change[];
  host?: string;
  /** Part of the host's name, as it is stored. */
  hostContains?: string;
  code?: string;
  /** Part of the URL's normal form, in any case. */
  contains?: string;
  charset?: string;
  depth?: { min: number; max?: number };
  only?: PageTrait;
}

/** A query for the ids that match, after `$2` and up to `$3`, in the crawl `$1`. `values` are those from `$4` on. */
export interface MatchingIds {
  query: string;
  values: Parameter[];
}

const IS_PAGE = 'p.kind IS NULL';
const URLS = 'SELECT * FROM urls WHERE crawl_id = $1 AND id > $2 AND id <= $3';
const PAGES = 'SELECT * FROM pages WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3';
const idsIn = (table: string): string =>
  `SELECT url_id FROM ${table} WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3`;

/** URLs that have left the frontier, and whose outcomes are not recorded yet. The backlog's limit keeps them few. */
async function fetchedIds(sql: Sql, crawlId: number): Promise<number[]> {
  const entries = await sql.query<{ items: string }>(
    `SELECT items FROM backlog WHERE crawl_id = $1 AND type = 'pages'
     UNION ALL SELECT '[' || outcome || ']' FROM renders WHERE crawl_id = $1`,
    [crawlId],
  );
  const outcomes = entries.flatMap(({ items }) => JSON.parse(items) as Outcome[]);
  return outcomes.filter(({ state }) => state !== 'reparse').map(({ urlId }) => urlId);
}

/** Every row that failed or was blocked has a code, so `pages_by_code` finds those without reading the others. */
async function codesOf(sql: Sql, crawlId: number, { code, states, only }: PageFilter): Promise<string[] | undefined> {
  if (code !== undefined) return [code];
  if (only !== 'error' && !states?.every((state) => state === 'failed' || state === 'blocked')) return undefined;
  return Object.keys((await readCounters(sql, crawlId)).code);
}

export async function matchingIds(sql: Sql, crawlId: number, filter: PageFilter): Promise<MatchingIds> {
  const { only, depth } = filter;
  const conditions = ['u.left_out IS NULL'];
  const values: Parameter[] = [];
  /** Adds a condition, in which `?` stands for the value, if there is one. */
  const where = (condition: string, value: Parameter | undefined): void => {
    if (value !== undefined) conditions.push(condition.replace('?', `$${3 + values.push(value)}`));
  };
  where('u.host = ?', filter.host);
  where('strpos(u.host, ?) > 0', filter.hostContains);
  where('strpos(lower(u.url), lower(?)) > 0', filter.contains);
  where(`${kindHas('u.kind', 'inDepth')} AND u.depth >= ?`, depth?.min);
  where('u.depth <= ?', depth?.max);
  if (only === 'awaitingRender') conditions.push(`u.id IN (${idsIn('renders')})`);
  if (only === 'pending' || only === 'revisit')
    where(`u.id IN (${idsIn('frontier')} UNION ALL SELECT unnest(?::bigint[]))`, await fetchedIds(sql, crawlId));

  const onUrls = conditions.length;
  where("coalesce(p.state, 'queued') = ANY(?)", filter.states);
  where(`${ROW_KIND} = ANY(?)`, filter.kinds);
  where(`${IS_PAGE} AND p.change = ANY(?)`, filter.changes);
  where(`${IS_PAGE} AND p.charset = ?`, filter.charset);
  if (only === 'revisit') conditions.push('p.url_id IS NOT NULL');
  if (only === 'dataError') conditions.push(`${IS_PAGE} AND p.data_error IS NOT NULL`);
  if (only === 'rendered') conditions.push('p.rendered');
  if (only === 'truncatedRender') conditions.push(`p.rendered AND p.rendering ->> 'truncated' = 'true'`);
  if (only === 'renderFailure') conditions.push(`p.rendering ->> 'problem' IS NOT NULL`);

  // A full join reads each table's window once, where another join could become a look-up for every row.
  let rows = conditions.length > onUrls ? `(${URLS}) u FULL JOIN (${PAGES}) p ON p.url_id = u.id` : `(${URLS}) u`;
  const codes = await codesOf(sql, crawlId, filter);
  if (codes) {
    rows = `(${PAGES} AND code = ANY($${3 + values.push(codes)})) p
      CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = p.url_id LIMIT 1) u`;
  }
  // OFFSET keeps the conditions out of the join, which they would turn into an inner one.
  const query = `SELECT id FROM (SELECT u.id, ${conditions.join(' AND ')} AS matches FROM ${rows} OFFSET 0) url WHERE matches`;
  return { query, values };
}
