// `unban` queues the pages that were blocked, but cannot see an outcome that is still with a fetcher or in the backlog.
import { namesTrap } from '../control/bans.ts';
import type { Sql, Statement } from '../database/database.ts';
import type { Result } from '../transaction/page-steps.ts';

const LIFTED = `
  SELECT u.id FROM json_to_recordset($2::json) AS block (id bigint, code text, message text)
  CROSS JOIN LATERAL (SELECT id, host FROM urls WHERE crawl_id = $1 AND id = block.id LIMIT 1) u
  WHERE CASE block.code
    WHEN 'banned' THEN NOT EXISTS (SELECT FROM bans WHERE host = u.host AND crawl_id IN (0, $1))
    ELSE NOT EXISTS (SELECT FROM traps WHERE host = u.host AND crawl_id = $1 AND NOT lifted)
      OR EXISTS (SELECT FROM traps WHERE host = u.host AND crawl_id = $1 AND lifted AND ${namesTrap('message', 'pattern')})
    END`;

function blocksIn(results: Result[]): { id: number; code: string; message: string }[] {
  return results.flatMap(({ outcome: { urlId, problem }, parsed }) =>
    parsed !== 'missing' && (problem?.code === 'banned' || problem?.code === 'trap')
      ? { id: urlId, code: problem.code, message: problem.message }
      : [],
  );
}

/** Gives a result whose ban or trap has been lifted the fate of one without bytes: its URL is queued again. */
export async function requeueLifted(sql: Sql, crawlId: number, results: Result[]): Promise<Result[]> {
  const blocks = blocksIn(results);
  if (blocks.length === 0) return results;
  const lifted = await sql.query<{ id: number }>(LIFTED, [crawlId, JSON.stringify(blocks)]);
  const ids = new Set(lifted.map(({ id }) => id));
  return results.map((result) => (ids.has(result.outcome.urlId) ? { ...result, parsed: 'missing' } : result));
}

/** Fails a batch if one of the remaining blocks has been lifted since. */
export function requireStillBlocked(crawlId: number, results: Result[]): Statement[] {
  const blocks = blocksIn(results);
  if (blocks.length === 0) return [];
  return [[`SELECT require_fresh(NOT EXISTS (${LIFTED}))`, [crawlId, JSON.stringify(blocks)]]];
}
