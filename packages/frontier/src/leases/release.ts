import { onlyRow, type Database, type Statement, type Transaction } from '@crawlfleet/database';
import { NO_REQUESTS, toJson, type Outcome, type ProxyNews, type RequestCounts } from '@crawlfleet/model';
import { pluginOf } from '@crawlfleet/queries';
import { LANE, reservesBudget, type Pace } from '@crawlfleet/rules';
import { describe, RESEND_AFTER, type EntryAddress } from '../backlog/entries.ts';
import { withCrawlTransaction } from '../crawl-transaction.ts';
import { proxyNewsOf, SAVE_PROXY_NEWS } from '../schedule/dead-proxies.ts';
import type { Stall } from '../schedule/stalls.ts';
import { COUNT_REQUESTS, requestDeltasOf } from './count-requests.ts';
import { cookieChangesOf, SAVE_DOMAIN_COOKIES, type DomainCookies } from './domain-cookies.ts';
import { admitFollowed, type Visited } from './followed-links.ts';
import { applyDelay } from './pace.ts';
import { finishRenders, type RenderRelease } from './render-batches.ts';

/** What became of a batch. URLs that it does not name stay as they were. */
export interface Release extends Visited {
  host: string;
  requests: RequestCounts;
  pace: Pace;
  delayMs: number;
  /** What robots.txt asks for. Unknown to a batch that sent nothing. */
  crawlDelayMs?: number;
  /** On this process's monotonic clock. */
  readyAt: number;
  /** The same, by what the site asked for alone. */
  askedUntil: number;
  /** Only of a closure that began in this batch, since an older one may have been lifted meanwhile. */
  closedUntil: number | null;
  /** The host's IP address, if a limit applies to it. */
  address: string | null;
  batchSize: number;
  cookies: string | null;
  /** Only those that changed. */
  domainCookies: DomainCookies<string | null>;
  /** The batch had no URL that was due. */
  wasEmpty: boolean;
  stall?: Stall;
  proxies?: ProxyNews[];
  /** How long this crawl leaves the host alone for a trouble of its own. Other crawls need not. */
  restMs?: number;
  /** Set if the batch came from `renders`, and not from the frontier. */
  renders?: RenderRelease;
}

/** Outcomes of one crawl, from any of the releases, and the stored segment that their spans point into. */
export interface Delivery {
  crawlId: number;
  segment: { location: string; key: string; bytes: number } | null;
  outcomes: Outcome[];
}

export interface Released {
  /** The new entries of the backlog. */
  entries: EntryAddress[];
  /** One of the hosts still has URLs waiting, or a browser has room again. */
  hasMore: boolean;
}

// If a crash undoes a release, its lease runs out and the batch is fetched again: no page is lost.
// That is why this commit need not wait for the disk. Locking in host order avoids deadlocks with parsers.
const LOCK_QUEUES = `
  SELECT set_config('synchronous_commit', 'off', true)
  FROM (SELECT * FROM unnest($1::text[], $2::integer[]) AS q (host, crawl_id) ORDER BY host COLLATE "C") wanted
  CROSS JOIN LATERAL (SELECT FROM queues WHERE host = wanted.host AND crawl_id = wanted.crawl_id FOR UPDATE) locked`;

interface Ended {
  leaseIds: string[];
  /** The crawl and id of each URL that left the frontier. */
  keys: string[];
  free: [host: string, count: number][];
}

// The two ANY conditions find the rows by index. `IS TRUE` keeps the exact test of pairs a filter, not a join.
const END_LEASES = `
  WITH ended AS (DELETE FROM leases WHERE id = ANY($1::uuid[]) RETURNING id),
  named AS (
    SELECT "crawlId" AS crawl_id, unnest("urlIds") AS id
    FROM json_to_recordset($2::json) AS batch ("leaseId" uuid, "crawlId" integer, "urlIds" bigint[])
    WHERE "leaseId" IN (SELECT id FROM ended)
  ), removed AS (
    DELETE FROM frontier
    WHERE crawl_id = ANY(ARRAY(SELECT DISTINCT crawl_id FROM named)) AND url_id = ANY(ARRAY(SELECT id FROM named))
      AND ((crawl_id, url_id) IN (SELECT crawl_id, id FROM named)) IS TRUE
    RETURNING crawl_id || ' ' || url_id AS key, host, is_free
  )
  SELECT to_json(ARRAY(SELECT id FROM ended)) AS "leaseIds", to_json(ARRAY(SELECT key FROM removed)) AS keys,
    to_json(ARRAY(SELECT json_build_array(host, count(*)) FROM removed WHERE is_free GROUP BY host)) AS free`;

const POSTPONE = `
  UPDATE frontier f SET attempts = retry.attempts, rank = "dueAt", last_error = error, lane = retry.lane
  FROM json_to_recordset($1::json) AS retry (
    "crawlId" integer, "urlId" bigint, attempts smallint, "dueAt" float8, lane smallint, error text)
  WHERE f.crawl_id = "crawlId" AND f.url_id = "urlId"`;

const SAVE_ORIGINS = `
  INSERT INTO origins (host, crawl_id, origin, state, breaker_code)
  SELECT host, "crawlId", origin, state, coalesce(state #>> '{breaker,code}', state #>> '{health,trouble,code}')
  FROM json_to_recordset($1::json) AS change (host text, "crawlId" integer, origin text, state json)
  WHERE (SELECT true FROM queues q WHERE q.host = change.host AND crawl_id = "crawlId")
  ON CONFLICT (host, crawl_id, origin) DO UPDATE SET state = excluded.state, breaker_code = excluded.breaker_code`;

// The queues were locked by an earlier statement, so this one sees every URL that a parser has added.
const SAVE_HOSTS = `
  WITH change AS (
    SELECT *, clock + "readyInMs" * interval '1 ms' AS ready_at,
      clock + "askedForMs" * interval '1 ms' AS asked_until
    FROM clock_timestamp() AS clock, json_to_recordset($1::json) AS change (
      host text, "crawlId" integer, "readyInMs" float8, "askedForMs" float8, "delayMs" float8, "slowdownMs" float8, "responseMs" float8,
      "isPrivate" boolean, "closedUntil" float8, "batchSize" integer, cookies text, removed integer, "freeUrls" integer,
      pages integer, "wasEmpty" boolean, address text, "isRender" boolean,
      reason text, "awayMs" float8, "probeAt" float8, "isWholeHost" boolean, "restMs" float8,
      "crawlDelayMs" float8, responses integer, timeouts integer, "waitedMs" float8)
  ), paced AS (
    INSERT INTO hosts (host, ready_at, asked_until, delay_ms, slowdown_ms, response_ms, is_private, closed_until, address)
    SELECT host, ready_at, asked_until, "delayMs", "slowdownMs", "responseMs", "isPrivate", to_timestamp("closedUntil" / 1000), address
    FROM change
    ON CONFLICT (host) DO UPDATE SET ready_at = excluded.ready_at, asked_until = excluded.asked_until, delay_ms = excluded.delay_ms,
      slowdown_ms = excluded.slowdown_ms, response_ms = excluded.response_ms, address = excluded.address, is_private = excluded.is_private,
      closed_until = coalesce(excluded.closed_until, hosts.closed_until), crawls_turn_until = NULL
  )
  UPDATE queues q SET size = q.size - change.removed, free_urls = q.free_urls - change."freeUrls",
    pages = q.pages + change.pages, batch_size = change."batchSize", cookies = change.cookies,
    responses = q.responses + change.responses, timeouts = q.timeouts + change.timeouts,
    waited_ms = q.waited_ms + change."waitedMs", crawl_delay_ms = coalesce(change."crawlDelayMs", q.crawl_delay_ms),
    stalled_by = CASE
      WHEN change."isRender" THEN q.stalled_by
      WHEN change.reason IS NULL OR change.reason = 'signedOut' OR change."isWholeHost" THEN change.reason
      WHEN NOT EXISTS (
        SELECT FROM frontier f WHERE f.host = q.host AND f.crawl_id = q.crawl_id AND lane < ${LANE.parked}
          AND (last_error LIKE 'site_away:%') IS NOT TRUE) THEN change.reason END,
    stalled_ms = coalesce(change."awayMs", q.stalled_ms),
    due_at = (
      SELECT greatest(change.ready_at, change.clock + change."restMs" * interval '1 ms',
        CASE WHEN change."isWholeHost" THEN to_timestamp(change."probeAt" / 1000) END, CASE
        WHEN lane >= ${LANE.retry} THEN to_timestamp(rank / 1000)
        WHEN change."wasEmpty" AND q.free_urls > 0 THEN now() + interval '1 s' END)
      FROM frontier f WHERE f.host = q.host AND f.crawl_id = q.crawl_id AND lane < ${LANE.parked}
      ORDER BY lane, rank LIMIT 1)
  FROM change
  CROSS JOIN LATERAL (SELECT ctid FROM queues WHERE host = change.host AND crawl_id = change."crawlId" LIMIT 1) found
  WHERE q.ctid = found.ctid
  RETURNING q.due_at IS NOT NULL AS "hasMore", q.crawl_id AS "crawlId",
    (SELECT settings_version FROM crawls WHERE id = q.crawl_id) AS "settingsVersion"`;

const DELIVER = `
  WITH delivery AS (
    SELECT * FROM json_to_recordset($1::json) AS delivery (
      "crawlId" integer, location text, key text, bytes bigint, size integer, pages integer, items text)
  ), stored AS (
    INSERT INTO segments (crawl_id, location, key, bytes)
    SELECT "crawlId", location, key, bytes FROM delivery WHERE key IS NOT NULL RETURNING id, key
  )
  INSERT INTO backlog (crawl_id, segment_id, new_bytes, size, pages, resend_at, items)
  SELECT "crawlId", stored.id, coalesce(bytes, 0), size, pages, ${RESEND_AFTER}, items
  FROM delivery LEFT JOIN stored ON stored.key = delivery.key
  RETURNING id::text, ${pluginOf('backlog.crawl_id')} AS plugin`;

/**
 * Ends leases and moves their outcomes from the frontier, or from `renders`, to the backlog, all or nothing. The work of a lease that was
 * lost is dropped, since its URLs are still in the frontier.
 */
export async function releaseLeases(
  database: Database,
  finished: Release[],
  deliveries: Delivery[],
): Promise<Released> {
  const { outdated, ...released } = await database.transaction(async (sql) => {
    const releases: Release[] = [];
    // In the order of their crawls, whose rows it may lock.
    for (const release of finished.toSorted((a, b) => a.crawlId - b.crawlId))
      releases.push(await admitFollowed(sql, release));
    const batches = releases.map(({ leaseId, crawlId, outcomes, renders }) => {
      return { leaseId, crawlId, urlIds: renders ? [] : outcomes.map(({ urlId }) => urlId) };
    });
    const { ended } = await sql.batch({
      locked: [LOCK_QUEUES, [releases.map(({ host }) => host), releases.map(({ crawlId }) => crawlId)]],
      ended: [END_LEASES, [releases.map(({ leaseId }) => leaseId), JSON.stringify(batches)]] as Statement<Ended>,
    });
    const { free, ...ids } = onlyRow(ended);
    const [leaseIds, keys] = [new Set(ids.leaseIds), new Set(ids.keys)];
    const held = releases.filter(({ leaseId }) => leaseIds.has(leaseId));
    const fetched = held.map((release) => ({
      ...release,
      outcomes: release.renders ? [] : release.outcomes.filter(({ urlId }) => keys.has(`${release.crawlId} ${urlId}`)),
    }));
    const rendered = await Promise.all(
      held.flatMap(({ crawlId, renders }) => (renders ? [finishRenders(sql, crawlId, renders)] : [])),
    );
    const toDeliver = new Set([...fetched.flatMap(({ outcomes }) => outcomes), ...rendered.flat()]);
    const deliveredOnly = (delivery: Delivery): Delivery => ({
      ...delivery,
      outcomes: delivery.outcomes.filter((outcome) => toDeliver.has(outcome)),
    });
    return save(sql, fetched, deliveries.map(deliveredOnly), new Map(free));
  });
  for (const crawlId of outdated)
    await withCrawlTransaction(database, crawlId, ({ sql, crawl }) => applyDelay(sql, crawlId, crawl.settings));
  return released;
}

/**
 * `free` is how many of each host's removed URLs the frontier held as spending no page budget. `outdated` are the crawls
 * whose settings changed while a batch was out, so that its host may have been given the old delay.
 */
async function save(
  sql: Transaction,
  releases: Release[],
  deliveries: Delivery[],
  free: Map<string, number>,
): Promise<Released & { outdated: Set<number> }> {
  const write = (text: string, rows: object[]): Statement[] => (rows.length > 0 ? [[text, [toJson(rows)]]] : []);
  const retries = releases.flatMap(({ crawlId, retries: own }) => own.map((retry) => ({ ...retry, crawlId })));
  const origins = releases.flatMap(({ host, crawlId, origins: own }) =>
    Object.entries(own).map(([origin, state]) => ({ host, crawlId, origin, state })),
  );
  const entries = deliveries
    .filter(({ outcomes }) => outcomes.length > 0)
    .map(({ crawlId, segment, outcomes }) => ({
      crawlId,
      ...segment,
      ...describe({ type: 'pages', items: outcomes }),
    }));
  const hosts = releases.map((release) => ({ ...hostChangeOf(release), freeUrls: free.get(release.host) ?? 0 }));
  const { queues, delivered } = await sql.commit({
    postponed: write(POSTPONE, retries),
    queues: [SAVE_HOSTS, [toJson(hosts)]] as Statement<{ hasMore: boolean; crawlId: number; settingsVersion: number }>,
    delivered: [DELIVER, [toJson(entries)]] as Statement<EntryAddress>,
    origins: write(SAVE_ORIGINS, origins),
    cookies: write(SAVE_DOMAIN_COOKIES, releases.flatMap(cookieChangesOf)),
    proxies: write(SAVE_PROXY_NEWS, proxyNewsOf(releases)),
    requests: write(COUNT_REQUESTS, requestDeltasOf(releases)),
  });
  const versions = new Map(queues.map(({ crawlId, settingsVersion }) => [crawlId, settingsVersion]));
  const outdated = releases.filter(({ crawlId, settingsVersion }) => (versions.get(crawlId) ?? 0) > settingsVersion);
  return {
    outdated: new Set(outdated.map(({ crawlId }) => crawlId)),
    entries: delivered,
    hasMore: queues.some(({ hasMore }) => hasMore) || releases.some(({ renders }) => renders),
  };
}

function hostChangeOf({ outcomes, pace, readyAt, askedUntil, ...release }: Release): object {
  const { host, crawlId, delayMs, closedUntil, batchSize, cookies, wasEmpty, address } = release;
  // A rendered page also asks other hosts.
  const { responses, responseMs, timeouts, timeoutMs } = release.renders ? NO_REQUESTS : release.requests;
  const now = performance.now();
  return {
    host,
    crawlId,
    delayMs,
    closedUntil,
    batchSize,
    cookies,
    wasEmpty,
    address,
    ...pace,
    ...release.stall,
    restMs: release.restMs,
    crawlDelayMs: release.crawlDelayMs,
    responses,
    timeouts,
    waitedMs: responseMs + timeoutMs,
    isRender: release.renders !== undefined,
    readyInMs: Math.max(readyAt - now, 0),
    askedForMs: Math.max(askedUntil - now, 0),
    removed: outcomes.length,
    pages: outcomes.filter(reservesBudget).length,
  };
}
