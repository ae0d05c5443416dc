import { findBottleneck, type Bottleneck, type Load, type Role } from '@crawlfleet/model';
import type { Sql } from '../database/database.ts';
import { listWorkers } from '../workers.ts';

export interface WorkerStatus extends Load {
  id: string;
  role: Role;
  machine: string;
  pid: number;
  version: string;
  capacity: number;
  alive: boolean;
  startedAt: string;
  seenAt: string;
}

interface Depths {
  /** Outcomes that wait for a parser. */
  backlog: number;
  /** Hosts that a fetcher holds, that could be asked now, and that wait out a delay or a retry. */
  hostsLeased: number;
  hostsReady: number;
  hostsWaiting: number;
}

export interface FleetStatus extends Depths {
  workers: WorkerStatus[];
  bottleneck: Bottleneck;
}

/** Hosts are counted up to this many in each crawl, so that the answer is as quick for any number. */
export const MAX_HOSTS_COUNTED = 10_000;

const countDue = (comparison: string): string => `
  (SELECT coalesce(sum(due.count), 0) FROM crawls c, LATERAL (
     SELECT count(*) FROM (
       SELECT FROM queues
       WHERE crawl_id = c.id AND due_at ${comparison} now() AND held_by IS NULL
         AND host NOT IN (SELECT host FROM leases WHERE worker IS NOT NULL)
       ORDER BY due_at LIMIT ${MAX_HOSTS_COUNTED}) some_hosts) due
   WHERE c.state = 'running')`;

const DEPTHS = `
  SELECT (SELECT coalesce(sum(size), 0) FROM backlog) AS backlog,
    (SELECT count(*) FROM leases WHERE worker IS NOT NULL) AS "hostsLeased",
    ${countDue('<=')} AS "hostsReady", ${countDue('>')} AS "hostsWaiting",
    EXISTS (SELECT FROM crawls WHERE state = 'running') AS "hasRunningCrawl"`;

export async function fleetStatus(sql: Sql): Promise<FleetStatus> {
  const [[found], workers] = await Promise.all([
    sql.query<Depths & { hasRunningCrawl: boolean }>(DEPTHS, []),
    listWorkers(sql),
  ]);
  if (!found) throw new Error('The fleet gave no row.');
  const { hasRunningCrawl, ...depths } = found;
  return {
    ...depths,
    workers: workers.map(({ id, role, machine, pid, version, capacity, alive, load, startedAt, seenAt }) => {
      const times = { startedAt: startedAt.toISOString(), seenAt: seenAt.toISOString() };
      return { id, role, machine, pid, version, capacity, alive, ...load, ...times };
    }),
    bottleneck: findBottleneck({ ...depths, hasRunningCrawl, workers: workers.filter(({ alive }) => alive) }),
  };
}
