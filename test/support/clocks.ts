// Clocks that a test moves, in place of waiting out delays, back-offs and leases.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Sql } from '@crawlfleet/database';

/** A fetcher's `Clock` on which only sleeping and `advance` take time. */
export class TestClock {
  #elapsed = 0;
  #suspended = 0;

  monotonic = () => this.#elapsed;
  wall = () => Date.UTC(2026, 0, 1) + this.#elapsed + this.#suspended;

  sleep = async (ms: number, signal?: AbortSignal) => {
    const end = this.#elapsed + ms;
    await nextTurn();
    if (!signal?.aborted) this.#elapsed = Math.max(this.#elapsed, end);
  };

  advance(ms: number): void {
    this.#elapsed += ms;
  }

  /** As a laptop with its lid closed: only the wall clock moves. */
  suspend(ms: number): void {
    this.#suspended += ms;
  }
}

// The catalog belongs to one database, so no other test sees this. Column defaults keep the real time.
const INSTALL = `
  CREATE TABLE public.test_clock AS SELECT interval '0' AS ahead;
  ALTER FUNCTION pg_catalog.now RENAME TO real_now;
  ALTER FUNCTION pg_catalog.clock_timestamp RENAME TO real_clock_timestamp;
  CREATE FUNCTION pg_catalog.now() RETURNS timestamptz STABLE
    RETURN (SELECT real_now() + ahead FROM public.test_clock);
  CREATE FUNCTION pg_catalog.clock_timestamp() RETURNS timestamptz
    RETURN (SELECT real_clock_timestamp() + ahead FROM public.test_clock)`;

// Workers' heartbeats move along, or they would seem to have fallen silent.
const advanceBy = (interval: string) => `
  WITH step AS (SELECT ${interval} AS length),
    heard AS (UPDATE workers SET seen_at = seen_at + length FROM step)
  UPDATE public.test_clock SET ahead = ahead + length FROM step`;

// Stops short of the next due time, by more than the scheduler looks ahead, so that no lease begins during the jump.
const IDLE_TIME = `CASE WHEN EXISTS (SELECT FROM leases) OR EXISTS (SELECT FROM backlog) THEN interval '0'
  ELSE greatest((SELECT min(due_at) FROM queues) - now() - interval '300 ms', interval '0') END`;

/**
 * The times that workers share are the database's. This makes its `now()` movable, and must come before other statements,
 * since a prepared one keeps the function that it found.
 */
export async function installDatabaseClock(sql: Sql) {
  await sql.query(INSTALL);
  return {
    advance: (ms: number) => sql.query(advanceBy(`$1::float8 * interval '1 ms'`), [ms]),
    /** If nothing is in flight, jumps to just before the next URL is due. */
    skipIdleTime: () => sql.query(advanceBy(IDLE_TIME)),
  };
}
