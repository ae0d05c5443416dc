import type { Progress } from '@crawlfleet/model';
import { backlogFor, parsersWith } from '../backlog/plugins.ts';
import { counterOf, type Total } from '../counters.ts';
import { withDefaults } from '../crawls.ts';
import type { Sql } from '../database/database.ts';
import { WORKER_SILENCE_MS } from '../workers.ts';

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

const LIVE = `seen_at > now() - interval '${WORKER_SILENCE_MS} ms'`;

const PLUGIN = `c.settings ->> 'plugin'`;

const renderCounter = (name: Total): string =>
  `CASE WHEN c.settings ->> 'render' <> 'never' THEN ${counterOf('c.id', 'total', name)} ELSE 0 END`;

// The scheduler of one crawl sends no other crawl's backlog to the parsers, so it must not wait for that to shrink.
const SNAPSHOT = `
  SELECT (SELECT count(*) FROM leases WHERE worker IS NULL AND NOT renders) AS offers,
    (SELECT count(*) FROM leases WHERE renders) AS "renderLeases",
    (SELECT coalesce(sum(render_capacity), 0) FROM workers WHERE ${LIVE}) AS "renderCapacity",
    ${backlogFor('NULL', '$1')} AS backlog,
    to_json(ARRAY(SELECT capacity FROM workers WHERE role = 'fetcher' AND ${LIVE})) AS fetchers,
    (SELECT count(*) FROM workers WHERE role = 'parser' AND ${LIVE}) AS parsers,
    (SELECT coalesce(json_agg(progress), '[]') FROM (
      SELECT c.id, c.settings, c.round, c.last_url_id > 0 AS "hasUrls", ${counterOf('c.id', 'state', 'done')} AS done,
        l.allowance + b.pages + ${renderCounter('promisedByRenders')} AS promised,
        l.count AS leases, b.size AS backlog, ${renderCounter('awaitingRender')} AS renders,
        CASE WHEN ${PLUGIN} IS NOT NULL
          THEN json_build_object('backlog', ${backlogFor(PLUGIN, '$1')}, 'parsers', ${parsersWith(PLUGIN)}) END AS "pluginLoad",
        ${counterOf('c.id', 'total', 'storedBytes')} + b.bytes AS "storedBytes",
        coalesce((SELECT running_ms FROM clocks WHERE crawl_id = c.id), 0) AS "runningMs",
        (SELECT min(due_at) FROM queues WHERE crawl_id = c.id AND due_at IS NOT NULL AND held_by IS NULL) IS NOT NULL
          AS "hasDue",
        (SELECT min(url_id) FROM depth_fixes WHERE crawl_id = c.id) IS NOT NULL AS "hasFixes",
        EXISTS (SELECT FROM deltas WHERE crawl_id = c.id) AS "hasDeltas",
        ARRAY(SELECT kind FROM chores WHERE crawl_id = c.id) AS "bulkTasks"
      FROM crawls c,
        LATERAL (SELECT count(*), coalesce(sum(allowance), 0) AS allowance FROM leases WHERE crawl_id = c.id) l,
        LATERAL (
          SELECT coalesce(sum(size), 0) AS size, coalesce(sum(pages), 0) AS pages, coalesce(sum(new_bytes), 0) AS bytes
          FROM backlog WHERE crawl_id = c.id) b
      WHERE c.state = 'running' AND ($1::integer IS NULL OR c.id = $1)) progress) AS crawls`;

/** Covers one crawl, or all running crawls if `crawlId` is null. */
export async function takeSnapshot(sql: Sql, crawlId: number | null): Promise<Snapshot> {
  const [snapshot] = await sql.query<Snapshot>(SNAPSHOT, [crawlId]);
  if (!snapshot) throw new Error('The snapshot gave no row.');
  for (const crawl of snapshot.crawls) crawl.settings = withDefaults(crawl.settings);
  return snapshot;
}
