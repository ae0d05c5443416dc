// One engine for many sequences at once. They share its clock, its kills and the poll that tells when a crawl rests.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createDatabase } from '../support/databases.ts';
import { startEngine } from '../support/engine.ts';

/** Waits are counted in ticks, which come less often on a busy machine. */
const TICK_MS = 100;
/** The database's clock jumps this far at each tick, so that retries and probes come soon. */
const JUMP_MS = 1000;
/** A kill is costly, so sequences that want one wait for the next. */
const KILL_EVERY_TICKS = 40;
const STUCK_TICKS = 600;

const BUSY = `
  SELECT id FROM crawls WHERE state = 'running'
  UNION SELECT crawl_id FROM leases UNION SELECT crawl_id FROM backlog
  UNION SELECT crawl_id FROM bulk_tasks UNION SELECT crawl_id FROM rechecks
  UNION SELECT crawl_id FROM deltas JOIN crawls ON id = crawl_id`;

// Work in flight must not run out because of a jump.
const KEEP_IN_FLIGHT = `
  WITH leased AS (
    UPDATE leases SET expires_at = expires_at + interval '${JUMP_MS} ms'
    WHERE host IN (SELECT host FROM leases WHERE expires_at > now() FOR UPDATE SKIP LOCKED))
  UPDATE backlog SET resend_at = resend_at + interval '${JUMP_MS} ms'
  WHERE id IN (SELECT id FROM backlog WHERE resend_at > now() FOR UPDATE SKIP LOCKED)`;

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

export async function startFleet() {
  const engine = await startEngine(await createDatabase(), { movableClock: true, parser: { threads: 1 } });
  const resting = new Set<{ id: number; ticks: number; end: (isAtRest: boolean) => void }>();
  const killers: (() => void)[] = [];
  let isOver = false;

  async function tick() {
    for (let ticks = 1; !isOver; ticks++) {
      await sleep(TICK_MS);
      const waiting = [...resting];
      const busy = new Set((await engine.database.query<{ id: number }>(BUSY)).map(({ id }) => id));
      for (const each of waiting) {
        if (busy.has(each.id) && ++each.ticks < STUCK_TICKS) continue;
        resting.delete(each);
        each.end(!busy.has(each.id));
      }
      await engine.database.query(KEEP_IN_FLIGHT);
      await engine.clock!.advance(JUMP_MS);
      if (engine.errors.length > 0) throw new Error(`A worker logged ${JSON.stringify(engine.errors)}`);
      await Promise.race([engine.rolesEnded(), Promise.resolve()]);
      if (killers.length === 0 || ticks % KILL_EVERY_TICKS > 0) continue;
      await engine.killAndRestart();
      for (const resolve of killers.splice(0)) resolve();
    }
  }
  const ticking = tick();

  return {
    engine,
    /** Rejects if a worker fails. */
    ticking,
    /** Until the crawl is not running and has nothing in flight. */
    async rested(id: number) {
      assert.ok(await new Promise((end) => resting.add({ id, ticks: 0, end })), 'The crawl does not come to rest.');
    },
    kill: () => new Promise<void>((resolve) => killers.push(resolve)),
    async stop() {
      isOver = true;
      await ticking;
      await engine.stop();
    },
  };
}
