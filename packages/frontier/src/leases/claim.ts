import { NOW_MS, SettingsCache, type Sql } from '@crawlfleet/database';
import { KINDS, type LinkHint, type RequestDetails, type UrlKind } from '@crawlfleet/model';
import {
  isRevisit,
  LANE,
  LEASE_MARGIN_MS,
  SLICE_MS,
  storedResponseOf,
  validatorsFor,
  withinAllowance,
  type Depths,
  type LastVisit,
  type Pace,
  type StoredResponse,
  type Validators,
} from '@crawlfleet/rules';
import { pageColumns } from '../pages.ts';
import { withRequests } from '../requests.ts';
import { HOST_ACCESS, type HostAccess } from './host-access.ts';

export interface BatchUrl {
  id: number;
  url: string;
  kind: UrlKind;
  /** It is embedded as well as linked. */
  isEmbedded?: boolean;
  attempts: number;
  /** It spends no page budget. */
  isFree: boolean;
  /** It has a good row already. */
  revisit: boolean;
  cash: number | null;
  /** Set if only near-identical pages link to it: their pattern. */
  viaTrap: string | null;
  hint?: LinkHint | null;
  depth: number;
  hops: number;
  /** A seed that was typed without a scheme. */
  schemeless?: boolean;
  validators: Validators | null;
  stored?: StoredResponse;
  request?: RequestDetails;
}

/** A host's URLs under one lease, with all that a fetcher needs to know to fetch them. */
export interface Batch extends HostAccess {
  leaseId: string;
  host: string;
  crawlId: number;
  settingsVersion: number;
  /** The database's time at the claim. `waitMs` (until the host is ready) and `leaseMs` count from it. */
  now: number;
  waitMs: number;
  leaseMs: number;
  pace: Pace | null;
  batchSize: number;
  /** How many new pages it may bring, which can be more than `urls` has. */
  allowance: number;
  /** The IP address that the lease counts against, if the host's was known when it was offered. */
  address: string | null;
  traps: string[];
  urls: BatchUrl[];
}

const LAST_VISIT = `(
  SELECT to_json(page) FROM (
    SELECT ${pageColumns(['kind', 'state', 'etag', 'lastModified', 'truncated', 'needsJavascript', 'rendering', 'readWith', 'dataError', 'digest'])},
      (SELECT json_build_object('segmentId', id, 'location', location, 'key', key, 'offset', p.span_offset, 'length', p.span_length)
       FROM segments WHERE id = p.segment_id) AS record
    FROM pages p WHERE crawl_id = l.crawl_id AND url_id = f.url_id) page)`;

// The commit is synchronous: a claim that a crash could undo would put two fetchers on one host.
// Each `LATERAL (... LIMIT 1)` forces an index look-up for each row, where a plain join could be planned as a scan.
const CLAIM = `
  WITH claimed AS (
    UPDATE leases l SET worker = $1,
      expires_at = greatest(now(), (SELECT ready_at FROM hosts WHERE host = l.host))
        + ((c.settings ->> 'timeout')::float8 + ${SLICE_MS + LEASE_MARGIN_MS}) * interval '1 ms'
    FROM crawls c
    WHERE l.id = ANY($2::uuid[]) AND l.worker IS NULL AND c.id = l.crawl_id AND c.state = 'running'
    RETURNING l.*, c.settings_version
  )
  SELECT l.id AS "leaseId", l.host, l.crawl_id AS "crawlId", l.settings_version AS "settingsVersion", l.allowance,
    ${NOW_MS} AS now,
    greatest(extract(epoch FROM h.ready_at - now()) * 1000, 0)::float8 AS "waitMs",
    (extract(epoch FROM l.expires_at - now()) * 1000)::float8 AS "leaseMs",
    h.pace, q.batch_size AS "batchSize", l.address, ${HOST_ACCESS},
    to_json(ARRAY(SELECT pattern FROM traps WHERE host = l.host AND crawl_id = l.crawl_id AND NOT lifted)) AS traps,
    (SELECT true FROM requests WHERE crawl_id = l.crawl_id ORDER BY url_id LIMIT 1) AS "hasRequests",
    (SELECT coalesce(json_agg(entry), '[]') FROM (
      SELECT f.url_id AS id, u.url, u.kind, u.via_trap AS "viaTrap", f.attempts, f.is_free AS "isFree",
        u.hint, u.depth, u.hops, u.depths, CASE WHEN f.rank < 0 THEN -f.rank END AS cash,
        u.depth = 0 AND (SELECT schemeless FROM seeds WHERE crawl_id = l.crawl_id AND url_id = f.url_id) IS TRUE AS schemeless,
        CASE WHEN f.is_free THEN ${LAST_VISIT} END AS page
      FROM (
        SELECT * FROM frontier
        WHERE host = l.host AND crawl_id = l.crawl_id AND lane < ${LANE.parked} AND (l.allowance > 0 OR is_free)
        ORDER BY lane, rank, url_id LIMIT l.quota) f
      CROSS JOIN LATERAL (SELECT url, depth, hops, depths, kind, hint, via_trap FROM urls WHERE crawl_id = l.crawl_id AND id = f.url_id LIMIT 1) u
      WHERE f.lane <= ${LANE.fresh} OR f.rank <= greatest(${NOW_MS}, extract(epoch FROM h.ready_at) * 1000)
      ORDER BY f.lane, f.rank, f.url_id) entry) AS urls
  FROM claimed l
  CROSS JOIN LATERAL (SELECT * FROM queues WHERE host = l.host AND crawl_id = l.crawl_id LIMIT 1) q
  LEFT JOIN LATERAL (
    SELECT ready_at, closed_until,
           json_build_object('slowdownMs', slowdown_ms, 'responseMs', response_ms, 'isPrivate', is_private) AS pace
    FROM hosts WHERE host = l.host LIMIT 1) h ON true`;

/** Turns offers into this worker's leases. Each offer can be claimed once, however often its job is delivered. */
export async function claimLeases(
  sql: Sql,
  workerId: string,
  leaseIds: string[],
  crawls = new SettingsCache(sql),
): Promise<Batch[]> {
  type Waiting = Omit<BatchUrl, 'revisit' | 'validators'> & { depths: Depths | null; page: LastVisit | null };
  type Claimed = Omit<Batch, 'urls'> & { urls: Waiting[]; hasRequests: true | null };
  const batches: Batch[] = [];
  for (const { hasRequests, ...batch } of await sql.query<Claimed>(CLAIM, [workerId, leaseIds])) {
    const settings = await crawls.of(batch.crawlId, batch.settingsVersion);
    if (!settings) continue;
    const allowed = withinAllowance(batch.urls, batch.allowance);
    const waiting: Waiting[] = hasRequests ? await withRequests(sql, batch.crawlId, allowed) : allowed;
    const urls = waiting.map(({ depths, page, ...url }) => ({
      ...url,
      isEmbedded: settings.assets && depths?.asset !== undefined,
      // A kind that spends the budget is free only as a revisit, whatever has become of its row since.
      revisit: url.isFree && (KINDS[url.kind].inBudget || isRevisit(url.kind, page)),
      validators: url.request?.method ? null : validatorsFor(url.kind, page, settings),
      stored: storedResponseOf(url.kind, page, settings),
      // Another site gets nothing of a plug-in's.
      request: url.kind === 'external' ? undefined : url.request,
    }));
    batches.push({ ...batch, urls });
  }
  return batches;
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
