// `unban` queues the pages that were blocked, but cannot see an outcome that is still with a fetcher or in the backlog.
import type { Sql, Statement } from '@crawlfleet/database';
import type { Result } from '@crawlfleet/rules';

const LIFTED = `
  SELECT u.id FROM json_to_recordset($2::json) AS block (id bigint, code text, trap text)
  CROSS JOIN LATERAL (SELECT id, host FROM urls WHERE crawl_id = $1 AND id = block.id LIMIT 1) u
  WHERE CASE block.code
    WHEN 'banned' THEN NOT EXISTS (SELECT FROM bans WHERE host = u.host AND crawl_id IN (0, $1))
    ELSE NOT EXISTS (SELECT FROM traps WHERE host = u.host AND crawl_id = $1 AND NOT lifted)
      OR EXISTS (SELECT FROM traps WHERE host = u.host AND crawl_id = $1 AND lifted AND pattern = block.trap)
    END`;

function blocksIn(results: Result[]): { id: number; code: string; trap?: string }[] {
  return results.flatMap(({ outcome, isUnblocked }) => {
    if (outcome.state !== 'blocked' || isUnblocked) return [];
    const code = outcome.problem?.code;
    return code === 'banned' || code === 'trap' ? { id: outcome.urlId, code, trap: outcome.trap } : [];
  });
}

/** Marks the results whose ban or trap has been lifted. */
export async function markUnblocked(sql: Sql, crawlId: number, results: Result[]): Promise<Result[]> {
  const blocks = blocksIn(results);
  if (blocks.length === 0) return results;
  const lifted = await sql.query<{ id: number }>(LIFTED, [crawlId, JSON.stringify(blocks)]);
  const ids = new Set(lifted.map(({ id }) => id));
  return results.map((result) => (ids.has(result.outcome.urlId) ? { ...result, isUnblocked: true } : result));
}

/** Fails a batch if one of the remaining blocks has been lifted since. */
export function requireStillBlocked(crawlId: number, results: Result[]): Statement[] {
  const blocks = blocksIn(results);
  if (blocks.length === 0) return [];
  return [[`SELECT require_fresh(NOT EXISTS (${LIFTED}))`, [crawlId, JSON.stringify(blocks)]]];
}
