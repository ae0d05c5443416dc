// A site may send visitors who lack a cookie on a detour that sets it. The redirects to that detour are then out of date.
import type { Sql } from '@crawlfleet/database';
import { loopVerdict, predatesCookie, REDIRECT_LOOP, type Loop, type Page } from '@crawlfleet/rules';
import { requestTagOf } from '@crawlfleet/url';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { askAgain } from './requeue.ts';

/** A redirect that has kept its row while it is asked for again is out of date. */
const isCurrent = (page: string): string =>
  `(${page}.replaced IS NULL OR NOT EXISTS (SELECT FROM frontier WHERE crawl_id = $1 AND url_id = ${page}.url_id))`;

const isStep = (page: string): string =>
  `(${page}.state = 'redirected' AND ${isCurrent(page)}
    OR ${page}.state <> 'redirected' AND cardinality(${page}.links) - ${page}.embeds = 1)`;

const HAS_COOKIES = `EXISTS (
  SELECT FROM unnest(members) AS member
  CROSS JOIN LATERAL (SELECT host FROM urls WHERE crawl_id = $1 AND id = member LIMIT 1) u
  CROSS JOIN LATERAL (SELECT domain, cookies FROM queues WHERE host = u.host AND crawl_id = $1 LIMIT 1) q
  WHERE q.cookies IS NOT NULL OR (SELECT true FROM domain_cookies WHERE domain = q.domain AND crawl_id = $1))`;

// A redirect's first link is its target. Follows those from each new redirect, and keeps the walks that return to it.
// A page with one link may be a step too, as one that refreshes is.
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
  )
  SELECT start, to_json(redirects) AS members, attempts, set_cookie OR ${HAS_COOKIES} AS "hasCookies",
    members = redirects AS "isAllRedirects"
  FROM walk WHERE next = start AND redirects <> '{}'`;

// A detour that several pages share leads back to one of them at most, so the others close no loop. Walks back from
// each step that set a cookie: more redirects than steps means that they branch. A lone chain is an ordinary redirect.
const FIND_SHARED_DETOURS = `
  WITH RECURSIVE walk AS (
    SELECT url_id AS start, url_id, 0 AS steps, fetched_at AS set_at, NULL::json AS redirect
    FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND set_cookie AND ${isStep('pages')}
    UNION ALL
    SELECT start, p.url_id, steps + 1, set_at,
      json_build_object('id', p.url_id, 'attempts', p.attempts, 'msAfterCookie', extract(epoch FROM p.fetched_at - set_at) * 1000)
    FROM walk CROSS JOIN LATERAL (
      SELECT * FROM pages WHERE links[1] = walk.url_id AND crawl_id = $1 AND state = 'redirected' OFFSET 0) p
    WHERE p.url_id <> start AND ${isCurrent('p')}
  )
  SELECT start, json_agg(redirect) FILTER (WHERE redirect ->> 'msAfterCookie' IS NOT NULL) AS redirects
  FROM walk GROUP BY start HAVING count(*) > max(steps) + 1`;

// Only a 307 or a 308 says that a request has yet to be acted on.
const ACTED_ON = `
  SELECT url_id AS id, (SELECT url FROM urls WHERE crawl_id = $1 AND id = p.url_id) AS url
  FROM pages p WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND status < 307`;

const FAIL = `
  UPDATE pages SET state = 'failed', code = $3, message = $4, position = NULL
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])
  RETURNING kind, (SELECT host FROM urls WHERE crawl_id = $1 AND id = url_id) AS host`;

/** Redirects that were found from `start`, and are to be tried again or else failed. */
interface Detour {
  start: number;
  members: number[];
  verdict: 'retry' | 'fail' | null;
}

export async function findRedirectLoops(sql: Sql, crawlId: number, urlIds: number[]): Promise<Detour[]> {
  type Shared = { start: number; redirects: { id: number; attempts: number; msAfterCookie: number }[] | null };
  const [loops, shared] = await Promise.all([
    sql.query<Loop & Omit<Detour, 'verdict'>>(FIND_LOOPS, [crawlId, urlIds]),
    sql.query<Shared>(FIND_SHARED_DETOURS, [crawlId, urlIds]),
  ]);
  const stale = shared.map(({ start, redirects }): Detour => {
    return { start, members: (redirects ?? []).filter(predatesCookie).map(({ id }) => id), verdict: 'retry' };
  });
  return [...loops.map((loop) => ({ ...loop, verdict: loopVerdict(loop) })), ...stale].filter(
    ({ verdict, members }) => verdict !== null && members.length > 0,
  );
}

/** Fails the loops that these redirects close, and queues again the redirects that a cookie may have put an end to. */
export async function endRedirectLoops(transaction: CrawlTransaction, redirectIds: number[]): Promise<void> {
  const { sql, crawl } = transaction;
  const loops = await findRedirectLoops(sql, crawl.id, redirectIds);
  const membersOf = (verdict: Detour['verdict']): Set<number> =>
    new Set(loops.filter((loop) => loop.verdict === verdict).flatMap((loop) => loop.members));
  const retried = membersOf('retry');
  const actedOn =
    retried.size > 0 ? await sql.query<{ id: number; url: string }>(ACTED_ON, [crawl.id, [...retried]]) : [];
  const posts = new Set(actedOn.filter(({ url }) => requestTagOf(url)).map(({ id }) => id));
  await askAgain(
    transaction,
    [...retried].filter((id) => !posts.has(id)),
  );
  const failed = [...membersOf('fail')].filter((id) => !retried.has(id));
  if (failed.length === 0) return;
  const { code, message } = REDIRECT_LOOP;
  for (const { kind, host } of await sql.query<Pick<Page, 'kind'> & { host: string }>(FAIL, [
    crawl.id,
    failed,
    code,
    message,
  ])) {
    transaction.count(kind ?? 'state', 'redirected', -1);
    transaction.count(kind ?? 'state', 'failed', 1);
    transaction.countError(host, code, 1);
  }
}
