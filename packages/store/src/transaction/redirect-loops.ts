import { MAX_COOKIE_LOOP_ATTEMPTS, REDIRECT_LOOP } from '@crawlfleet/model';
import type { Sql } from '../database/database.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';
import { requeue } from './requeue.ts';

// A redirect's only link is its target. Follows those from each new redirect, and keeps the walks that return to it.
const FIND_LOOPS = `
  WITH RECURSIVE walk AS (
    SELECT url_id AS start, links[1] AS next, ARRAY[url_id] AS members, set_cookie, attempts
    FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND state = 'redirected'
    UNION ALL
    SELECT start, p.links[1], members || next, walk.set_cookie OR p.set_cookie, greatest(walk.attempts, p.attempts)
    FROM walk CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = walk.next LIMIT 1) p
    WHERE p.state = 'redirected' AND next <> ALL(members) AND cardinality(members) < 50
  )
  SELECT to_json(members) AS members, set_cookie AND attempts < ${MAX_COOKIE_LOOP_ATTEMPTS} AS retry
  FROM walk WHERE next = start`;

const FAIL = `
  UPDATE pages SET state = 'failed', code = $3, sentence = $4, position = NULL
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])`;

export function findRedirectLoops(
  sql: Sql,
  crawlId: number,
  urlIds: number[],
): Promise<{ members: number[]; retry: boolean }[]> {
  return sql.query(FIND_LOOPS, [crawlId, urlIds]);
}

/** Fails the loops that these redirects close. One that set a cookie on the way is tried again with it. */
export async function endRedirectLoops(transaction: CrawlTransaction, redirectIds: number[]): Promise<void> {
  const { sql, crawl } = transaction;
  const loops = await findRedirectLoops(sql, crawl.id, redirectIds);
  const membersOf = (retry: boolean): number[] => [
    ...new Set(loops.filter((loop) => loop.retry === retry).flatMap((loop) => loop.members)),
  ];
  await requeue(transaction, membersOf(true), 'kept');
  const failed = membersOf(false);
  if (failed.length === 0) return;
  await sql.query(FAIL, [crawl.id, failed, REDIRECT_LOOP.code, REDIRECT_LOOP.message]);
  transaction.count('state', 'redirected', -failed.length);
  transaction.count('state', 'failed', failed.length);
  transaction.count('code', REDIRECT_LOOP.code, failed.length);
}
