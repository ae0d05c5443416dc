import { crawlById, type Sql } from '@crawlfleet/database';
import { delayFor, NEW_PACE, type Pace } from '@crawlfleet/rules';
import { scan, type ListPage, type Paging } from './scan.ts';

/**
 * `breaker`: a circuit breaker is open. `closed`: by a long Retry-After. `held`: it has spent a page limit of its own.
 * `empty`: nothing is queued. `paused` and `stopped`: it has a queue, but its crawl is paused or has ended.
 */
export const HOST_STATES = [
  'fetching',
  'waiting',
  'paused',
  'stopped',
  'held',
  'breaker',
  'closed',
  'banned',
  'empty',
] as const;
export type HostState = (typeof HOST_STATES)[number];

export interface HostStatus {
  host: string;
  queued: number;
  pages: number;
  /** Its URLs whose last visit failed or was blocked, also those that have kept a good row. */
  errorCount: number;
  /** This crawl's delay by today's settings, and the part that a 429 or 503 asked for. Null before its first request. */
  delayMs: number | null;
  slowdownMs: number | null;
  /** Until its next request. Null when it has none to make. */
  waitMs: number | null;
  heldBy: string | null;
  leased: boolean;
  banned: boolean;
  setAside: string | null;
  state: HostState;
  /** The end of a Retry-After that is too long to wait for. */
  closedUntil: string | null;
  /** The mean of this round's requests. One that timed out counts with the time that it was given. */
  responseMs: number | null;
  timeouts: number;
}

type Selected = Omit<HostStatus, 'delayMs' | 'slowdownMs'> & { pace: Pace | null; crawlDelayMs: number | null };

/** The delay that `hosts` holds is that of whichever crawl came last, so this crawl's is worked out. */
async function withDelays(sql: Sql, crawlId: number, hosts: Selected[]): Promise<HostStatus[]> {
  const settings = (await crawlById(sql, crawlId))?.settings;
  return hosts.map(({ pace: stored, crawlDelayMs, ...status }) => {
    if (!settings || crawlDelayMs === null) return { ...status, delayMs: null, slowdownMs: null };
    const pace = stored ?? NEW_PACE;
    const delayMs = delayFor(settings, pace, settings.ignoreRobots.includes(status.host) ? 0 : crawlDelayMs);
    return { ...status, delayMs, slowdownMs: pace.slowdownMs };
  });
}

const CRAWL_STATE = '(SELECT state FROM crawls WHERE id = $1)';
const IS_BANNED = '(SELECT count(*) > 0 FROM bans WHERE host = q.host AND crawl_id IN (0, $1))';
const BREAKER = '(SELECT max(breaker_code) FROM origins WHERE host = q.host AND crawl_id = $1)';
const RESPONSE_MS = 'round(q.waited_ms / nullif(q.responses + q.timeouts, 0))';

const STATE = `CASE
  WHEN ${IS_BANNED} THEN 'banned'
  WHEN (SELECT closed_until > now() FROM hosts WHERE host = q.host) THEN 'closed'
  WHEN ${BREAKER} IS NOT NULL THEN 'breaker'
  WHEN (SELECT crawl_id = $1 AND worker IS NOT NULL FROM leases WHERE host = q.host) AND ${CRAWL_STATE} = 'running'
    THEN 'fetching'
  WHEN q.size = 0 THEN 'empty'
  WHEN q.held_by IS NOT NULL THEN 'held'
  ELSE CASE ${CRAWL_STATE} WHEN 'running' THEN 'waiting' WHEN 'paused' THEN 'paused' ELSE 'stopped' END END`;

const statusOf = (queues: string, order: string): string => `
  SELECT q.host, q.size AS queued, q.pages, q.errors AS "errorCount", q.held_by AS "heldBy", q.crawl_delay_ms AS "crawlDelayMs",
    CASE WHEN h.host IS NOT NULL
      THEN json_build_object('slowdownMs', h.slowdown_ms, 'responseMs', h.response_ms, 'isPrivate', h.is_private) END AS pace,
    CASE WHEN h.closed_until > now()
      THEN to_char(h.closed_until AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') END AS "closedUntil",
    CASE WHEN q.due_at IS NOT NULL AND ${CRAWL_STATE} = 'running'
      THEN extract(epoch FROM greatest(q.due_at, h.ready_at, now()) - now()) * 1000 END AS "waitMs",
    (SELECT count(*) > 0 FROM leases WHERE host = q.host AND worker IS NOT NULL) AS leased,
    ${IS_BANNED} AS banned, ${BREAKER} AS "setAside", ${STATE} AS state, ${RESPONSE_MS} AS "responseMs", q.timeouts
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
export async function hostsOf(sql: Sql, crawlId: number, host: string | null): Promise<HostStatus[]> {
  return withDelays(sql, crawlId, await sql.query<Selected>(BUSIEST, [crawlId, host]));
}

/** By name, or with the greatest count first. */
export const HOST_ORDERS = ['name', 'queued', 'pages', 'errorCount', 'responseMs'] as const;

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

const COUNTS = {
  name: '0',
  queued: 'q.size',
  pages: 'q.pages',
  errorCount: 'q.errors',
  responseMs: `coalesce(${RESPONSE_MS}, 0)`,
};

function hostsWindow(order: HostFilter['order']): string {
  const count = COUNTS[order];
  // By name, the primary key gives the order, and no count has a part in it.
  const [key, isAfter] =
    order === 'name'
      ? ['q.host', 'host > $3 AND $2::bigint IS NOT NULL']
      : [`-${count}, q.host`, `(-${count}, host) > (-$2::bigint, $3)`];
  const matches = `SELECT * FROM some_queues q WHERE $6::text IS NULL OR ${STATE} = $6 LIMIT $7`;
  return `
    WITH some_queues AS MATERIALIZED (
      SELECT host, size, pages, errors, responses, timeouts, waited_ms, crawl_delay_ms, held_by, due_at FROM queues q
      WHERE crawl_id = $1 AND ${isAfter} AND strpos(host, $5) > 0 ORDER BY ${key} LIMIT $4)
    SELECT to_json(ARRAY(SELECT status FROM (${statusOf(matches, key)}) status)) AS matches,
      (SELECT json_build_object('count', ${count}, 'host', host) FROM some_queues q OFFSET $4 - 1) AS end`;
}

const MAX_COUNTED = 10_000;

const COUNT = `
  SELECT count(*) FILTER (WHERE $3::text IS NULL OR ${STATE} = $3) AS total, count(*) < ${MAX_COUNTED} AS "isTotalExact"
  FROM (SELECT * FROM queues WHERE crawl_id = $1 AND strpos(host, $2) > 0 LIMIT ${MAX_COUNTED}) q`;

/** All of a crawl's hosts. */
export async function listHosts(
  sql: Sql,
  crawlId: number,
  { state, contains = '', order }: HostFilter,
  paging: Paging<HostCursor> & { count?: boolean },
): Promise<ListPage<HostStatus, HostCursor>> {
  const [counted] = paging.count
    ? await sql.query<{ total: number; isTotalExact: boolean }>(COUNT, [crawlId, contains, state ?? null])
    : [];
  const page = await scan<HostStatus, HostCursor>(
    paging,
    async ({ count, host }, size, wanted) => {
      const values = [crawlId, count, host, size, contains, state ?? null, wanted];
      const [found] = await sql.query<{ matches: Selected[]; end: HostCursor | null }>(hostsWindow(order), values);
      return { matches: await withDelays(sql, crawlId, found?.matches ?? []), end: found?.end ?? null };
    },
    (status) => ({ count: order === 'name' ? 0 : (status[order] ?? 0), host: status.host }),
  );
  return { ...page, ...counted };
}
