// A scrape holds a host's one lease, with no crawl. Scrapes and crawls that want the same host take turns.
import { NOW_MS, onlyRow, type Database, type Sql, type Statement } from '@crawlfleet/database';
import type { Pace } from '@crawlfleet/rules';
import { domainOf } from '@crawlfleet/url';
import { LOCK_OFFERS } from '../schedule/offers.ts';
import { reapLeases } from './reap.ts';

/** A server that waits renews its reservation each time it asks, so one that has gone blocks nobody for long. */
const RESERVATION_MS = 1000;
/** How long past the host's delay a crawl has to take its turn. Its fetchers may be busy, or not running. */
const CRAWLS_TURN_MS = 1000;

/** What the fleet knows of a host. The wait counts from `now`, which is on the database's clock. */
export interface HostState {
  now: number;
  waitMs: number;
  /** The longest `--delay` of the running crawls that have the host. */
  minDelayMs: number;
  pace: Pace | null;
  banned: boolean;
  closedUntil: number | null;
}

/** What requests have made of a host's pace. */
export interface PaceChange {
  pace: Pace;
  delayMs: number;
  readyInMs: number;
  askedForMs: number;
  closedUntil: number | null;
}

interface LeaseTerms {
  serverId: string;
  leaseMs: number;
  hostsPerDomain: number;
  address?: string | null;
  /** Null if the address has no limit. */
  hostsPerAddress?: number | null;
}

const STATE = `
  SELECT ${NOW_MS} AS now, greatest(extract(epoch FROM ready_at - now()) * 1000, 0)::float8 AS "waitMs",
    (SELECT coalesce(max(nullif(c.settings ->> 'delay', 'auto')::float8), 0)
     FROM queues q JOIN crawls c ON c.id = q.crawl_id WHERE q.host = $1 AND c.state = 'running') AS "minDelayMs",
    CASE WHEN h.host IS NOT NULL THEN
      json_build_object('slowdownMs', slowdown_ms, 'responseMs', response_ms, 'isPrivate', is_private) END AS pace,
    EXISTS (SELECT FROM bans WHERE host = $1 AND crawl_id = 0) AS banned,
    CASE WHEN closed_until > now() THEN (extract(epoch FROM closed_until) * 1000)::float8 END AS "closedUntil",
    EXISTS (SELECT FROM leases WHERE host = $1 AND expires_at <= now()) AS "hasExpiredLease"
  FROM (SELECT) one LEFT JOIN hosts h ON h.host = $1`;

// The limits on a domain and an address count only scrapes here, or a crawl could shut them out. A crawl counts them, and so makes room.
const TAKE = `
  WITH taken AS (
    INSERT INTO leases (host, crawl_id, domain, address, quota, allowance, worker, expires_at)
    SELECT $1::text, 0, $3, CASE WHEN $7::integer IS NOT NULL THEN $6::text END, 0, 0, $2::uuid::text, now() + $4::float8 * interval '1 ms'
    WHERE NOT EXISTS (
      SELECT FROM hosts WHERE host = $1 AND (crawls_turn_until > now() OR reserved_until > now() AND reserved_by <> $2::uuid))
      AND (SELECT count(*) FROM leases WHERE domain = $3 AND crawl_id = 0 AND expires_at > now()) < $5
      AND ($7 IS NULL OR (SELECT count(*) FROM leases WHERE address = $6 AND crawl_id = 0 AND expires_at > now()) < $7)
    ON CONFLICT (host) DO NOTHING RETURNING id
  ), used AS (
    UPDATE hosts SET reserved_by = NULL, reserved_until = NULL
    WHERE host = $1 AND reserved_by = $2::uuid AND EXISTS (SELECT FROM taken)
  ), reserved AS (
    INSERT INTO hosts AS h (host, ready_at, delay_ms, reserved_by, reserved_until)
    SELECT $1, now(), 0, $2::uuid, now() + interval '${RESERVATION_MS} ms' WHERE NOT EXISTS (SELECT FROM taken)
    ON CONFLICT (host) DO UPDATE SET reserved_by = excluded.reserved_by, reserved_until = excluded.reserved_until
    WHERE h.reserved_by = excluded.reserved_by OR (h.reserved_until > now()) IS NOT TRUE
  )
  SELECT id FROM taken`;

/** With a null `leaseId` the host is another's for now. Asking again soon keeps the server's place in line. */
export async function leaseForScrapes(
  database: Database,
  host: string,
  { serverId, leaseMs, hostsPerDomain, address = null, hostsPerAddress = null }: LeaseTerms,
): Promise<HostState & { leaseId: string | null }> {
  // A statement of its own reads the pace, so that it sees a release that the first had to wait for.
  const { taken, read } = await database.session((sql) =>
    sql.batch({
      locked: [LOCK_OFFERS, []],
      taken: [TAKE, [host, serverId, domainOf(host), leaseMs, hostsPerDomain, address, hostsPerAddress]] as Statement<{
        id: string;
      }>,
      read: [STATE, [host]] as Statement<HostState & { hasExpiredLease: boolean }>,
    }),
  );
  const { hasExpiredLease, ...state } = onlyRow(read);
  // A fleet may have no scheduler running.
  if (hasExpiredLease) await reapLeases(database);
  return { ...state, leaseId: taken[0]?.id ?? null };
}

const RELEASE = `
  WITH ended AS (DELETE FROM leases WHERE id = $1 RETURNING host),
  change AS (
    SELECT *, now() + "readyInMs" * interval '1 ms' AS ready_at FROM ended, json_to_recordset($2::json) AS change (
      "readyInMs" float8, "askedForMs" float8, "delayMs" float8, "slowdownMs" float8, "responseMs" float8,
      "isPrivate" boolean, "closedUntil" float8))
  INSERT INTO hosts (host, ready_at, asked_until, delay_ms, slowdown_ms, response_ms, is_private, closed_until, crawls_turn_until)
  SELECT host, ready_at, now() + "askedForMs" * interval '1 ms', "delayMs", "slowdownMs", "responseMs", "isPrivate",
    to_timestamp("closedUntil" / 1000),
    CASE WHEN EXISTS (
      SELECT FROM queues q JOIN crawls c ON c.id = q.crawl_id
      WHERE q.host = change.host AND q.due_at <= change.ready_at AND q.held_by IS NULL AND c.state = 'running')
    THEN ready_at + interval '${CRAWLS_TURN_MS} ms' END
  FROM change
  ON CONFLICT (host) DO UPDATE SET ready_at = excluded.ready_at, asked_until = excluded.asked_until, delay_ms = excluded.delay_ms,
    slowdown_ms = excluded.slowdown_ms, response_ms = excluded.response_ms, is_private = excluded.is_private,
    closed_until = coalesce(excluded.closed_until, hosts.closed_until), crawls_turn_until = excluded.crawls_turn_until
  RETURNING crawls_turn_until IS NOT NULL AS "isCrawlWaiting"`;

/** `change` is null if nothing was sent. True if a crawl waits for the host. */
export async function releaseScrapeLease(sql: Sql, leaseId: string, change: PaceChange | null): Promise<boolean> {
  const changes = change ? [{ ...change, ...change.pace }] : [];
  const [host] = await sql.query<{ isCrawlWaiting: boolean }>(RELEASE, [leaseId, JSON.stringify(changes)]);
  return host?.isCrawlWaiting === true;
}
