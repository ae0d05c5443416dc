import { LEASE_MARGIN_MS, SLICE_MS, type OriginState, type Pace, type UrlKind } from '@crawlfleet/model';
import type { Sql } from '../database/database.ts';
import { decodeOrigin, type StoredOrigin } from '../stored-json.ts';
import { LANE, NOW_MS } from '../lanes.ts';
import { DOMAIN_COOKIES, type DomainCookies } from './domain-cookies.ts';
import { SEED_ORIGINS } from '../seed-origins.ts';
import { IS_REVISIT, kindHas } from '../kinds.ts';

export interface BatchUrl {
  id: number;
  url: string;
  kind: UrlKind;
  /** It is embedded as well as linked. */
  isEmbedded?: boolean;
  attempts: number;
  revisit: boolean;
  cash: number | null;
  /** Set if only near-identical pages link to it: their pattern. */
  viaTrap: string | null;
  /** A seed that was typed without a scheme. */
  schemeless?: boolean;
  validators: { etag: string | null; lastModified: string | null } | null;
}

/** A host's URLs under one lease, with all that a fetcher needs to know to fetch them. */
export interface Batch {
  leaseId: string;
  host: string;
  crawlId: number;
  settingsVersion: number;
  /** The database's time at the claim. `waitMs` (until the host is ready) and `leaseMs` count from it. */
  now: number;
  waitMs: number;
  leaseMs: number;
  pace: Pace | null;
  closedUntil: number | null;
  batchSize: number;
  /** The IP address that the lease counts against, if the host's was known when it was offered. */
  address: string | null;
  /** Of the crawl's seeds on this host, with their credentials as `mergeCredentials` gives them. Never log these. */
  seedOrigins: string[];
  trusted: boolean;
  cookies: string | null;
  domainCookies: DomainCookies;
  banned: boolean;
  traps: string[];
  origins: Record<string, OriginState>;
  urls: BatchUrl[];
}

// The commit is synchronous: a claim that a crash could undo would put two fetchers on one host.
// Each `LATERAL (... LIMIT 1)` forces an index look-up for each row, where a plain join could be planned as a scan.
// A page that was cut has no validators, since a 304 would keep it cut whatever `--max-size` is now.
// Nor has one that is to be rendered: the same bytes may load other data.
const CLAIM = `
  WITH claimed AS (
    UPDATE leases l SET worker = $1,
      expires_at = greatest(now(), (SELECT ready_at FROM hosts WHERE host = l.host))
        + ((c.settings ->> 'timeout')::float8 + ${SLICE_MS + LEASE_MARGIN_MS}) * interval '1 ms'
    FROM crawls c
    WHERE l.id = ANY($2::uuid[]) AND l.worker IS NULL AND c.id = l.crawl_id AND c.state = 'running'
    RETURNING l.*, c.settings_version, coalesce(c.settings ->> 'render', 'never') AS render,
      c.settings @> '{"assets": true}' AS assets
  )
  SELECT l.id AS "leaseId", l.host, l.crawl_id AS "crawlId", l.settings_version AS "settingsVersion", l.allowance,
    ${NOW_MS} AS now,
    greatest(extract(epoch FROM h.ready_at - now()) * 1000, 0)::float8 AS "waitMs",
    (extract(epoch FROM l.expires_at - now()) * 1000)::float8 AS "leaseMs",
    h.pace, CASE WHEN h.closed_until > now() THEN (extract(epoch FROM h.closed_until) * 1000)::float8 END AS "closedUntil",
    q.stride AS "batchSize", q.trusted, q.cookies, ${DOMAIN_COOKIES} AS "domainCookies", l.address,
    CASE WHEN q.seeded THEN ${SEED_ORIGINS} ELSE '[]' END AS "seedOrigins",
    (SELECT count(*) > 0 FROM bans WHERE host = l.host AND crawl_id IN (0, l.crawl_id)) AS banned,
    to_json(ARRAY(SELECT pattern FROM traps WHERE host = l.host AND crawl_id = l.crawl_id AND NOT lifted)) AS traps,
    (SELECT json_object_agg(origin, state) FROM origins WHERE host = l.host AND crawl_id = l.crawl_id) AS origins,
    (SELECT coalesce(json_agg(entry), '[]') FROM (
      SELECT f.url_id AS id, u.url, u.kind, u.via_trap AS "viaTrap", f.attempts, f.revisit AS "isFree",
        (l.assets AND u.depths ? 'asset') IS TRUE AS "isEmbedded", CASE WHEN f.rank < 0 THEN -f.rank END AS cash,
        f.revisit AND (${kindHas('u.kind', 'inBudget')}
          OR (SELECT ${IS_REVISIT} FROM pages p WHERE crawl_id = l.crawl_id AND url_id = f.url_id) IS TRUE) AS revisit,
        u.depth = 0 AND (SELECT schemeless FROM seeds WHERE crawl_id = l.crawl_id AND url_id = f.url_id) IS TRUE AS schemeless,
        CASE WHEN f.revisit THEN (
          SELECT json_build_object('etag', etag, 'lastModified', last_modified)
          FROM pages p WHERE crawl_id = l.crawl_id AND url_id = f.url_id AND ${IS_REVISIT} AND NOT truncated
            AND (p.kind IS NOT NULL OR l.render = 'never' OR l.render = 'auto' AND NOT needs_javascript AND rendering IS NULL)) END AS validators
      FROM (
        SELECT * FROM frontier
        WHERE host = l.host AND crawl_id = l.crawl_id AND lane < ${LANE.parked} AND (l.allowance > 0 OR revisit)
        ORDER BY lane, rank, url_id LIMIT l.quota) f
      CROSS JOIN LATERAL (SELECT url, depth, depths, kind, via_trap FROM urls WHERE crawl_id = l.crawl_id AND id = f.url_id LIMIT 1) u
      WHERE f.lane <= ${LANE.fresh} OR f.rank <= greatest(${NOW_MS}, extract(epoch FROM h.ready_at) * 1000)
      ORDER BY f.lane, f.rank, f.url_id) entry) AS urls
  FROM claimed l
  CROSS JOIN LATERAL (SELECT * FROM queues WHERE host = l.host AND crawl_id = l.crawl_id LIMIT 1) q
  LEFT JOIN LATERAL (
    SELECT ready_at, closed_until,
           json_build_object('slowdownMs', slowdown_ms, 'responseMs', response_ms, 'isPrivate', is_private) AS pace
    FROM hosts WHERE host = l.host LIMIT 1) h ON true`;

/** Turns offers into this worker's leases. Each offer can be claimed once, however often its job is delivered. */
export async function claimLeases(sql: Sql, workerId: string, leaseIds: string[]): Promise<Batch[]> {
  type Claimed = Omit<Batch, 'origins' | 'urls'> & {
    allowance: number;
    urls: (BatchUrl & { isFree: boolean })[];
    origins: Record<string, StoredOrigin> | null;
  };
  const claimed = await sql.query<Claimed>(CLAIM, [workerId, leaseIds]);
  return claimed.map(({ allowance, ...batch }) => {
    let left = allowance;
    const origins = Object.entries(batch.origins ?? {}).map(([name, stored]) => [name, decodeOrigin(stored)] as const);
    return {
      ...batch,
      origins: Object.fromEntries(origins),
      urls: batch.urls.filter(({ isFree }) => isFree || left-- > 0),
    };
  });
}

/** False if the lease is lost. */
export async function renewLease(sql: Sql, leaseId: string, leaseMs: number): Promise<boolean> {
  const renewed = await sql.query(
    `UPDATE leases SET expires_at = now() + $2::float8 * interval '1 ms'
     WHERE id = $1 AND expires_at > now() RETURNING id`,
    [leaseId, leaseMs],
  );
  return renewed.length > 0;
}
