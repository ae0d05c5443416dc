// A site may send visitors who lack a cookie on a detour that sets it. The redirects to that detour are then out of date.
import { MAX_COOKIE_LOOP_ATTEMPTS, REDIRECT_LOOP } from '@crawlfleet/model';
import type { Sql } from '../database/database.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';
import { requeue } from './requeue.ts';
import type { PageRecord } from './page-record.ts';

const isStep = (page: string): string =>
  `(${page}.state = 'redirected' OR cardinality(${page}.links) - ${page}.embeds = 1)`;

const HAS_COOKIES = `EXISTS (
  SELECT FROM unnest(members) AS member
  CROSS JOIN LATERAL (SELECT host FROM urls WHERE crawl_id = $1 AND id = member LIMIT 1) u
  CROSS JOIN LATERAL (SELECT domain, cookies FROM queues WHERE host = u.host AND crawl_id = $1 LIMIT 1) q
  WHERE q.cookies IS NOT NULL OR (SELECT true FROM domain_cookies WHERE domain = q.domain AND crawl_id = $1))`;

// A redirect's first link is its target. Follows those from each new redirect, and keeps the walks that return to it.
// A page with one link may be a step too, as one that refreshes is; such a loop is only ever tried again.
// Of several loops through one detour only the first sets the cookie, so any cookie of the site earns another attempt.
const FIND_LOOPS = `
  WITH RECURSIVE walk AS (
    SELECT url_id AS start, links[1] AS next, ARRAY[url_id] AS members, set_cookie,
      CASE WHEN state = 'redirected' THEN ARRAY[url_id] ELSE '{}' END AS redirects, attempts
    FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND ${isStep('pages')}
    UNION ALL
    SELECT start, p.links[1], members || next, walk.set_cookie OR p.set_cookie,
      CASE WHEN p.state = 'redirected' THEN redirects || next ELSE redirects END, greatest(walk.attempts, p.attempts)
    FROM walk CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = walk.next LIMIT 1) p
    WHERE ${isStep('p')} AND next <> ALL(members) AND cardinality(members) < 50
      AND (p.state = 'redirected' OR members = redirects)
  ), loop AS (
    SELECT *, attempts < ${MAX_COOKIE_LOOP_ATTEMPTS} AND (set_cookie OR ${HAS_COOKIES}) AS retry
    FROM walk WHERE next = start AND redirects <> '{}'
  )
  SELECT start, to_json(redirects) AS members, retry FROM loop WHERE retry OR members = redirects`;

// A detour that several pages share leads back to one of them at most, so the others close no loop. Walks back from
// each step that set a cookie: more redirects than steps means that they branch. A lone chain is an ordinary redirect.
// The margin covers requests that were in flight, and the clocks of different fetchers.
const FIND_SHARED_DETOURS = `
  WITH RECURSIVE walk AS (
    SELECT url_id AS start, url_id, 0 AS steps, fetched_at AS set_at, false AS is_stale
    FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND set_cookie AND ${isStep('pages')}
    UNION ALL
    SELECT start, p.url_id, steps + 1, set_at, p.attempts = 1 AND p.fetched_at < set_at + interval '1 minute'
    FROM walk CROSS JOIN LATERAL (
      SELECT * FROM pages WHERE links[1] = walk.url_id AND crawl_id = $1 AND state = 'redirected' OFFSET 0) p
    WHERE p.url_id <> start
  )
  SELECT start, json_agg(url_id) FILTER (WHERE is_stale) AS members, true AS retry
  FROM walk GROUP BY start HAVING count(*) > max(steps) + 1 AND bool_or(is_stale)`;

const FAIL = `
  UPDATE pages SET state = 'failed', code = $3, sentence = $4, position = NULL
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) RETURNING kind`;

/** Redirects that were found from `start`, and are to be tried again or else failed. */
interface Loop {
  start: number;
  members: number[];
  retry: boolean;
}

export async function findRedirectLoops(sql: Sql, crawlId: number, urlIds: number[]): Promise<Loop[]> {
  const found = [FIND_LOOPS, FIND_SHARED_DETOURS].map((query) => sql.query<Loop>(query, [crawlId, urlIds]));
  return (await Promise.all(found)).flat();
}

/** Fails the loops that these redirects close, and queues again the redirects that a cookie may have put an end to. */
export async function endRedirectLoops(transaction: CrawlTransaction, redirectIds: number[]): Promise<void> {
  const { sql, crawl } = transaction;
  const loops = await findRedirectLoops(sql, crawl.id, redirectIds);
  const membersOf = (retry: boolean): Set<number> =>
    new Set(loops.filter((loop) => loop.retry === retry).flatMap((loop) => loop.members));
  const retried = membersOf(true);
  await requeue(transaction, [...retried], 'kept');
  const failed = [...membersOf(false)].filter((id) => !retried.has(id));
  if (failed.length === 0) return;
  const { code, message } = REDIRECT_LOOP;
  for (const { kind } of await sql.query<Pick<PageRecord, 'kind'>>(FAIL, [crawl.id, failed, code, message])) {
    transaction.count(kind ?? 'state', 'redirected', -1);
    transaction.count(kind ?? 'state', 'failed', 1);
  }
  transaction.count('code', code, failed.length);
}
