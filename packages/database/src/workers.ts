import type { Load, Role } from '@crawlfleet/model';
import type { Sql } from './database.ts';

/** A worker that has not been heard from for this long is not counted on. */
export const WORKER_SILENCE_MS = 15_000;

export interface WorkerIdentity {
  id: string;
  role: Role;
  machine: string;
  processSpace: string;
  pid: number;
  version: string;
  capacity: number;
  /** The ids of a parser's plug-ins. */
  plugins: string[];
  /** How many pages a fetcher renders at once: 0 without a browser. */
  renderCapacity: number;
}

export interface Worker extends WorkerIdentity {
  load: Load;
  startedAt: Date;
  seenAt: Date;
  alive: boolean;
}

export async function saveWorker(sql: Sql, worker: WorkerIdentity, load: Load): Promise<void> {
  const { id, role, machine, processSpace, pid, version, capacity, plugins, renderCapacity } = worker;
  await sql.query(
    `INSERT INTO workers (id, role, machine, process_space, pid, version, capacity, load, plugins, render_capacity)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
     ON CONFLICT (id) DO UPDATE SET load = excluded.load, seen_at = now()`,
    [id, role, machine, processSpace, pid, version, capacity, JSON.stringify(load), plugins, renderCapacity],
  );
}

export function listWorkers(sql: Sql): Promise<Worker[]> {
  return sql.query<Worker>(
    `SELECT id, role, machine, process_space AS "processSpace", pid, version, capacity, load, plugins,
            render_capacity AS "renderCapacity", started_at AS "startedAt", seen_at AS "seenAt", seen_at > now() - $1 * interval '1 ms' AS alive
     FROM workers ORDER BY role, machine, started_at`,
    [WORKER_SILENCE_MS],
  );
}

/** For workers that are known to have ended: what they held is free at once. */
export async function removeWorkers(sql: Sql, ids: string[]): Promise<void> {
  await sql.query(
    `WITH expired AS (UPDATE leases SET expires_at = now() WHERE worker = ANY($1::text[])),
          freed AS (UPDATE backlog SET worker = NULL, resend_at = now() WHERE worker = ANY($1::text[]))
     DELETE FROM workers WHERE id = ANY($1::text[])`,
    [ids],
  );
}

export async function forgetSilentWorkers(sql: Sql): Promise<void> {
  await sql.query(`DELETE FROM workers WHERE seen_at < now() - interval '10 minutes'`);
}
