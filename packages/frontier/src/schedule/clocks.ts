import type { Sql } from '@crawlfleet/database';
import { SAMPLED, sampleSpacing } from '@crawlfleet/queries';

/** A longer gap between ticks means that the crawl was paused or had no scheduler, and does not count. */
const MAX_TICK_MS = 3000;

const TICK = `
  INSERT INTO clocks AS k (crawl_id, ticked_at)
  SELECT id, now() FROM crawls WHERE state = 'running' AND ($1::integer IS NULL OR id = $1) ORDER BY id
  ON CONFLICT (crawl_id) DO UPDATE SET ticked_at = greatest(k.ticked_at, now()), running_ms = k.running_ms + CASE
    WHEN now() - k.ticked_at BETWEEN interval '0' AND interval '${MAX_TICK_MS} ms'
    THEN extract(epoch FROM now() - k.ticked_at) * 1000 ELSE 0 END`;

const SAMPLE = `
  INSERT INTO samples (crawl_id, at, settled, pending, backlog, totals)
  SELECT c.id, date_bin('2 s', now(), 'epoch'), ${SAMPLED}
  FROM crawls c WHERE c.state = 'running' AND ($1::integer IS NULL OR c.id = $1) ORDER BY c.id
  ON CONFLICT DO NOTHING`;

const THIN = `
  DELETE FROM samples
  WHERE crawl_id IN (SELECT id FROM crawls WHERE state = 'running')
    AND extract(epoch FROM at)::bigint % ${sampleSpacing('at')} <> 0`;

/** Counts running time, and samples the counters for rates and charts. Any number of schedulers may do so. */
export async function tickClocks(sql: Sql, crawlId: number | null): Promise<void> {
  await sql.query(TICK, [crawlId]);
  await sql.query(SAMPLE, [crawlId]);
}

export async function thinSamples(sql: Sql): Promise<void> {
  await sql.query(THIN);
}
