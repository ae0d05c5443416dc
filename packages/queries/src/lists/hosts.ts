import type { Sql } from '@crawlfleet/database';
import { scan, type ListPage, type Paging } from './scan.ts';

/**
 * `breaker`: a circuit breaker is open. `held`: it has spent a page limit of its own. `empty`: nothing is queued.
 * `paused` and `stopped`: it has a queue, but its crawl is paused or has ended.
 */
export const HOST_STATES = ['fetching', 'waiting', 'paused', 'stopped', 'held', 'breaker', 'banned', 'empty'] as const;
export type HostState = (typeof HOST_STATES)[number];

export interface HostStatus {
  host: string;
  queued: number;
  pages: number;
  /** The delay in force, and the part of it that a 429 or 503 asked for. Null before the first request. */
  delayMs: number | null;
  slowdownMs: number | null;
  /** Until its next request. Null when it has none to make. */
  waitMs: number | null;
  heldBy: string | null;
  leased: boolean;
  banned: boolean;
  setAside: string | null;
  state: HostState;
  /** A moving average, of all crawls. */
  responseMs: number | null;
}

const CRAWL_STATE = '(SELECT state FROM crawls WHERE id = $1)';
const IS_BANNED = '(SELECT count(*) > 0 FROM bans WHERE host = q.host AND crawl_id IN (0, $1))';
const BREAKER = '(SELECT max(breaker_code) FROM origins WHERE host = q.host AND crawl_id = $1)';

const STATE = `CASE
  WHEN ${IS_BANNED} THEN 'banned'
  WHEN ${BREAKER} IS NOT NULL THEN 'breaker'
  WHEN (SELECT crawl_id = $1 AND worker IS NOT NULL FROM leases WHERE host = q.host) AND ${CRAWL_STATE} = 'running'
    THEN 'fetching'
  WHEN q.size = 0 THEN 'empty'
  WHEN q.held_by IS NOT NULL THEN 'held'
  ELSE CASE ${CRAWL_STATE} WHEN 'running' THEN 'waiting' WHEN 'paused' THEN 'paused' ELSE 'stopped' END END`;

const statusOf = (queues: string, order: string): string => `
  SELECT q.host, q.size AS queued, q.pages, h.delay_ms AS "delayMs", h.slowdown_ms AS "slowdownMs", q.held_by AS "heldBy",
    CASE WHEN q.due_at IS NOT NULL AND ${CRAWL_STATE} = 'running'
      THEN extract(epoch FROM greatest(q.due_at, h.ready_at, now()) - now()) * 1000 END AS "waitMs",
    (SELECT count(*) > 0 FROM leases WHERE host = q.host AND worker IS NOT NULL) AS leased,
    ${IS_BANNED} AS banned, ${BREAKER} AS "setAside", ${STATE} AS state, h.response_ms AS "responseMs"
  FROM (${queues}) q
  LEFT JOIN LATERAL (SELECT * FROM hosts WHERE host = q.host LIMIT 1) h ON true
  ORDER BY ${order}`;

const BUSIEST = statusOf(
  `SELECT * FROM (
     (SELECT * FROM queues WHERE crawl_id = $1 AND $2::text IS NULL LIMIT 5000)
     UNION ALL SELECT * FROM queues WHERE crawl_id = $1 AND host = $2) some_hosts
   ORDER BY size DESC, pages DESC, host LIMIT 50`,
  'q.size DESC, q.pages DESC, q.host',
);

/** One host, or the 50 with the longest queues among the crawl's first 5,000. */
export function hostsOf(sql: Sql, crawlId: number, host: string | null): Promise<HostStatus[]> {
  return sql.query<HostStatus>(BUSIEST, [crawlId, host]);
}

/** By name, or with the greatest count first. */
export const HOST_ORDERS = ['name', 'queued', 'pages'] as const;

export interface HostFilter {
  state?: HostState;
  /** Part of the name, as it is stored. */
  contains?: string;
  order: (typeof HOST_ORDERS)[number];
}

/** `count` is the one that the list is ordered by. */
export interface HostCursor {
  count: number;
  host: string;
}

const COUNTS = { name: '0', queued: 'size', pages: 'pages' };

function hostsWindow(order: HostFilter['order']): string {
  const count = COUNTS[order];
  // By name, the primary key gives the order, and no count has a part in it.
  const [key, isAfter] =
    order === 'name'
      ? ['q.host', 'host > $3 AND $2::bigint IS NOT NULL']
      : [`-q.${count}, q.host`, `(-${count}, host) > (-$2::bigint, $3)`];
  const matches = `SELECT * FROM some_queues q WHERE $6::text IS NULL OR ${STATE} = $6 LIMIT $7`;
  return `
    WITH some_queues AS MATERIALIZED (
      SELECT host, size, pages, held_by, due_at FROM queues q
      WHERE crawl_id = $1 AND ${isAfter} AND strpos(host, $5) > 0 ORDER BY ${key} LIMIT $4)
    SELECT to_json(ARRAY(SELECT status FROM (${statusOf(matches, key)}) status)) AS matches,
      (SELECT json_build_object('count', ${count}, 'host', host) FROM some_queues OFFSET $4 - 1) AS end`;
}

/** All of a crawl's hosts. */
export function listHosts(
  sql: Sql,
  crawlId: number,
  { state, contains = '', order }: HostFilter,
  paging: Paging<HostCursor>,
): Promise<ListPage<HostStatus, HostCursor>> {
  return scan<HostStatus, HostCursor>(
    paging,
    async ({ count, host }, size, wanted) => {
      const values = [crawlId, count, host, size, contains, state ?? null, wanted];
      const [found] = await sql.query<{ matches: HostStatus[]; end: HostCursor | null }>(hostsWindow(order), values);
      return found ?? { matches: [], end: null };
    },
    (status) => ({ count: order === 'name' ? 0 : status[order], host: status.host }),
  );
}
