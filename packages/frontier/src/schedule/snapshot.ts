import { onlyRow, withDefaults, WORKER_SILENCE_MS, type Statement } from '@crawlfleet/database';
import type { Role } from '@crawlfleet/model';
import { pluginOf, type Facet, type Total } from '@crawlfleet/queries';
import type { Progress } from '@crawlfleet/rules';
import { PROXIES_DEAD_MS } from './dead-proxies.ts';

export interface Snapshot {
  crawls: Progress[];
  /** To fetch, and not yet claimed. */
  offers: number;
  /** Of the crawls that have no plug-in. */
  backlog: number;
  /** Each live fetcher's concurrency. */
  fetchers: number[];
  parsers: number;
  /** How many pages the live fetchers can render at once, and the offers and leases that are out for that. */
  renderCapacity: number;
  renderLeases: number;
}

interface Row extends Pick<Snapshot, 'offers' | 'renderLeases'> {
  workers: { role: Role; capacity: number; renderCapacity: number; plugins: string[] }[];
  backlogs: { plugin: string | null; size: number }[];
  crawls: Omit<Progress, 'pluginLoad'>[];
}

const counted = (facet: Facet, value: Total | 'done'): string =>
  `coalesce(sum(count) FILTER (WHERE facet = '${facet}' AND value = '${value}'), 0)`;

// Postgres spends longer setting up each scan than running it, so the tables are read as few times as can be.
// The scheduler of one crawl sends no other crawl's backlog to the parsers, so it must not wait for that to shrink.
const SNAPSHOT = `
  WITH waiting AS MATERIALIZED (
    SELECT crawl_id, sum(size) AS size, sum(pages) AS pages, sum(new_bytes) AS bytes
    FROM backlog WHERE $1::integer IS NULL OR crawl_id = $1 GROUP BY crawl_id),
  leased AS MATERIALIZED (
    SELECT crawl_id, count(*), sum(allowance) AS allowance, count(*) FILTER (WHERE worker IS NULL AND NOT renders) AS offers,
      count(*) FILTER (WHERE renders) AS renders
    FROM leases GROUP BY crawl_id)
  SELECT coalesce(sum(offers), 0) AS offers, coalesce(sum(renders), 0) AS "renderLeases",
    to_json(ARRAY(
      SELECT json_build_object('role', role, 'capacity', capacity, 'renderCapacity', render_capacity, 'plugins', plugins)
      FROM workers WHERE seen_at > now() - interval '${WORKER_SILENCE_MS} ms')) AS workers,
    to_json(ARRAY(SELECT json_build_object('plugin', ${pluginOf('waiting.crawl_id')}, 'size', size) FROM waiting)) AS backlogs,
    to_json(ARRAY(SELECT progress FROM (
      SELECT c.id, c.settings, c.round, c.last_url_id > 0 AS "hasUrls", n.done,
        coalesce(l.allowance, 0) + coalesce(b.pages, 0) + CASE WHEN c.settings ->> 'render' <> 'never' THEN n.promised ELSE 0 END AS promised,
        CASE WHEN c.settings ->> 'render' <> 'never' THEN n.renders ELSE 0 END AS renders,
        coalesce(l.count, 0) AS leases, coalesce(b.size, 0) AS backlog, n.bytes + coalesce(b.bytes, 0) AS "storedBytes",
        coalesce((SELECT running_ms FROM clocks WHERE crawl_id = c.id), 0) AS "runningMs",
        (SELECT min(due_at) FROM queues WHERE crawl_id = c.id AND due_at IS NOT NULL AND held_by IS NULL) IS NOT NULL
          AS "hasDue",
        CASE WHEN s.hosts > 0 THEN NOT EXISTS (
          SELECT FROM queues WHERE crawl_id = c.id AND due_at IS NOT NULL AND held_by IS NULL AND stalled_by IS NULL)
          ELSE false END AS "isStalled",
        s.signed_out IS TRUE AS "isSignedOut", ${PROXIES_DEAD_MS} AS "proxiesDeadMs",
        (SELECT min(url_id) FROM rechecks WHERE crawl_id = c.id) IS NOT NULL AS "hasRechecks",
        EXISTS (SELECT FROM deltas WHERE crawl_id = c.id) AS "hasDeltas",
        ARRAY(SELECT kind FROM bulk_tasks WHERE crawl_id = c.id) AS "bulkTasks"
      FROM crawls c LEFT JOIN waiting b ON b.crawl_id = c.id LEFT JOIN leased l ON l.crawl_id = c.id,
        LATERAL (
          SELECT count(*) AS hosts, bool_or(stalled_by = 'signedOut') AS signed_out
          FROM queues WHERE crawl_id = c.id AND stalled_by IS NOT NULL) s,
        LATERAL (
          SELECT ${counted('state', 'done')} AS done, ${counted('total', 'storedBytes')} AS bytes,
            ${counted('total', 'awaitingRender')} AS renders, ${counted('total', 'promisedByRenders')} AS promised
          FROM counter_parts WHERE crawl_id = c.id AND facet IN ('state', 'total')) n
      WHERE c.state = 'running' AND ($1::integer IS NULL OR c.id = $1)) progress)) AS crawls
  FROM leased`;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Covers one crawl, or all running crawls if `crawlId` is null. `snapshotOf` reads its answer. */
export const selectSnapshot = (crawlId: number | null): Statement<Row> => [SNAPSHOT, [crawlId]];

export function snapshotOf(rows: Row[]): Snapshot {
  const row = onlyRow(rows);
  const { offers, renderLeases, workers, backlogs } = row;
  const backlogFor = (wanted: string | null): number =>
    sum(backlogs.filter(({ plugin }) => plugin === wanted).map(({ size }) => size));
  const loadOf = (plugin: string): Progress['pluginLoad'] => ({
    backlog: backlogFor(plugin),
    parsers: workers.filter(({ plugins }) => plugins.includes(plugin)).length,
  });
  return {
    offers,
    renderLeases,
    renderCapacity: sum(workers.map(({ renderCapacity }) => renderCapacity)),
    backlog: backlogFor(null),
    fetchers: workers.filter(({ role }) => role === 'fetcher').map(({ capacity }) => capacity),
    parsers: workers.filter(({ role }) => role === 'parser').length,
    crawls: row.crawls.map((crawl) => {
      const settings = withDefaults(crawl.settings);
      return { ...crawl, settings, pluginLoad: settings.plugin === null ? null : loadOf(settings.plugin) };
    }),
  };
}
