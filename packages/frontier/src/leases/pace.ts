// A host's next turn is stored, so it must be worked out again when the delay that it came from no longer holds.
import type { Crawl, Sql } from '@crawlfleet/database';
import { DEFAULT_SETTINGS, type Settings } from '@crawlfleet/model';
import { delayFor, type Pace } from '@crawlfleet/rules';

interface Paced extends Pace {
  host: string;
  delayMs: number;
  /** It waits for the site's sake, not the crawl's. */
  isAsked: boolean;
}

// A host that is ready may have to wait again, under a longer delay. The queues are locked first, as a release does.
const PACED = `
  SELECT host, delay_ms AS "delayMs", slowdown_ms AS "slowdownMs", response_ms AS "responseMs", is_private AS "isPrivate",
    (asked_until >= ready_at) IS TRUE AS "isAsked"
  FROM hosts h CROSS JOIN LATERAL (SELECT FROM queues WHERE host = h.host AND crawl_id = $1 FOR UPDATE) own
  WHERE ready_at > now() - $2::float8 * interval '1 ms' ORDER BY host`;

// `$2` is the one crawl whose turn comes sooner, or null for all.
const MOVE = `
  WITH moved AS (
    UPDATE hosts h SET delay_ms = change."delayMs",
      ready_at = greatest(asked_until, ready_at + (change."delayMs" - h.delay_ms) * interval '1 ms')
    FROM json_to_recordset($1::json) AS change (host text, "delayMs" float8) WHERE h.host = change.host
    RETURNING h.host, h.ready_at)
  UPDATE queues q SET due_at = moved.ready_at FROM moved
  WHERE q.host = moved.host AND q.due_at > moved.ready_at AND q.crawl_id = coalesce($2::integer, q.crawl_id)`;

/** Gives the crawl's hosts the delays of these settings, where `applies` to the delay in force and the new one. */
async function repace(
  sql: Sql,
  crawlId: number,
  settings: Settings,
  applies: (from: number, to: number) => boolean,
  isForAll = true,
): Promise<void> {
  const hosts = await sql.query<Paced>(PACED, [crawlId, settings.delay === 'auto' ? 0 : settings.delay]);
  const changes = hosts.flatMap(({ host, delayMs: from, isAsked, ...pace }) => {
    const delayMs = delayFor(settings, pace, 0);
    return (isAsked ? delayMs > from : delayMs !== from) && applies(from, delayMs) ? { host, delayMs } : [];
  });
  if (changes.length > 0) await sql.query(MOVE, [JSON.stringify(changes), isForAll ? null : crawlId]);
}

/** After a change of `--delay`. What a site itself asked for stays. */
export function applyDelay(sql: Sql, crawlId: number, settings: Settings): Promise<void> {
  return repace(sql, crawlId, settings, () => true);
}

/** For a crawl that gets seeds: it does not sit out another's longer delay. That other still does. */
export function shortenWaits(sql: Sql, { id, settings }: Crawl): Promise<void> {
  return repace(sql, id, settings, (from, to) => to < from, false);
}

/** For a crawl that is cancelled or deleted: its own delay binds no other. */
export async function withdrawDelay(sql: Sql, { id, settings }: Crawl): Promise<void> {
  if (settings.delay !== 'auto')
    await repace(sql, id, DEFAULT_SETTINGS, (from, to) => from === settings.delay && to < from);
}
