import { onlyRow, type Sql } from '@crawlfleet/database';
import { counterOf } from '../counters.ts';

export interface FleetDepths {
  /** Outcomes that wait for a parser. */
  backlog: number;
  /** Hosts that a fetcher holds, that could be asked now, and that wait out a delay or a retry. */
  hostsLeased: number;
  hostsReady: number;
  hostsWaiting: number;
  /** Pages of running crawls that wait for a browser, their hosts, and those hosts that could be asked now. */
  awaitingRender: number;
  hostsToRender: number;
  hostsReadyToRender: number;
}

/** Hosts are counted up to this many in each crawl, so that the answer is as quick for any number. */
export const MAX_HOSTS_COUNTED = 10_000;

// `$1` is a crawl's id, or null for all crawls.
const CHOSEN = '($1::integer IS NULL OR crawl_id = $1)';
const RUNNING = `c.state = 'running' AND ($1::integer IS NULL OR c.id = $1)`;

const countDue = (comparison: string): string => `
  (SELECT coalesce(sum(due.count), 0) FROM crawls c, LATERAL (
     SELECT count(*) FROM (
       SELECT FROM queues
       WHERE crawl_id = c.id AND due_at ${comparison} now() AND held_by IS NULL
         AND host NOT IN (SELECT host FROM leases WHERE worker IS NOT NULL)
       ORDER BY due_at LIMIT ${MAX_HOSTS_COUNTED}) some_hosts) due
   WHERE ${RUNNING})`;

// Each step of the recursion skips to the next host in the index, however many pages a host has waiting.
const HOSTS_TO_RENDER = `
  SELECT count(*) AS "hostsToRender", count(*) FILTER (
      WHERE NOT EXISTS (SELECT FROM leases WHERE host = waiting.host AND worker IS NOT NULL)
        AND NOT EXISTS (SELECT FROM hosts WHERE host = waiting.host AND ready_at > now())) AS "hostsReadyToRender"
  FROM crawls c, LATERAL (
    WITH RECURSIVE step AS (
      SELECT min(host) AS host FROM renders WHERE crawl_id = c.id
      UNION ALL
      SELECT (SELECT min(host) FROM renders WHERE crawl_id = c.id AND host > step.host) FROM step WHERE host IS NOT NULL)
    SELECT host FROM step WHERE host IS NOT NULL LIMIT ${MAX_HOSTS_COUNTED}) waiting
  WHERE ${RUNNING}`;

const DEPTHS = `
  SELECT (SELECT coalesce(sum(size), 0) FROM backlog WHERE ${CHOSEN}) AS backlog,
    (SELECT count(*) FROM leases WHERE worker IS NOT NULL AND ${CHOSEN}) AS "hostsLeased",
    ${countDue('<=')} AS "hostsReady", ${countDue('>')} AS "hostsWaiting",
    EXISTS (SELECT FROM crawls c WHERE ${RUNNING}) AS "hasRunningCrawl",
    (SELECT coalesce(sum(${counterOf('c.id', 'total', 'awaitingRender')}), 0) FROM crawls c
     WHERE ${RUNNING}) AS "awaitingRender", rendering.*
  FROM (${HOSTS_TO_RENDER}) rendering`;

export async function fleetDepths(
  sql: Sql,
  crawlId: number | null = null,
): Promise<FleetDepths & { hasRunningCrawl: boolean }> {
  return onlyRow(await sql.query<FleetDepths & { hasRunningCrawl: boolean }>(DEPTHS, [crawlId]));
}

export interface UrlsUnderWay {
  /** URLs of running crawls that are still to be fetched or parsed. */
  pending: number;
  /** Outcomes of the backlog that a parser has taken. */
  parsing: number;
  backlogOfAll: number;
  usesBrowsers: boolean;
}

const UNDER_WAY = `
  SELECT (SELECT coalesce(sum(${counterOf('c.id', 'total', 'pending')}), 0) FROM crawls c WHERE ${RUNNING}) AS pending,
    coalesce(sum(size) FILTER (WHERE worker IS NOT NULL AND ${CHOSEN}), 0) AS parsing,
    coalesce(sum(size), 0) AS "backlogOfAll",
    EXISTS (SELECT FROM crawls c WHERE ${RUNNING} AND ${counterOf('c.id', 'total', 'rendered')} > 0) AS "usesBrowsers"
  FROM backlog`;

export async function urlsUnderWay(sql: Sql, crawlId: number | null): Promise<UrlsUnderWay> {
  return onlyRow(await sql.query<UrlsUnderWay>(UNDER_WAY, [crawlId]));
}
