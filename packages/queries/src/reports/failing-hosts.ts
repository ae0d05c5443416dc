import type { Sql } from '@crawlfleet/database';
import { LANE } from '@crawlfleet/rules';

export interface FailingHost {
  host: string;
  /** As in a row: a code and a sentence. */
  error: string;
}

const HOSTS_EXAMINED = 50;

// A few retries among fresh URLs hold no host back, unless it is unreachable or has asked for a slower pace.
const NEXT_HOSTS = `
  SELECT q.host, CASE
      WHEN retry.last_error IS NULL THEN NULL
      WHEN NOT EXISTS (SELECT FROM frontier WHERE host = q.host AND crawl_id = c.id AND lane < ${LANE.retry})
        OR EXISTS (SELECT FROM hosts WHERE host = q.host AND slowdown_ms > 0)
        OR EXISTS (SELECT FROM origins WHERE host = q.host AND crawl_id = c.id
                     AND (state ->> 'robotsProblem' IS NOT NULL OR breaker_code IS NOT NULL
                          OR json_array_length(state -> 'health' -> 'failures') > 0))
      THEN retry.last_error END AS error
  FROM crawls c
  CROSS JOIN LATERAL (
    SELECT host FROM queues WHERE crawl_id = c.id AND due_at IS NOT NULL AND held_by IS NULL
    ORDER BY due_at LIMIT ${HOSTS_EXAMINED}) q
  LEFT JOIN LATERAL (
    SELECT last_error FROM frontier WHERE host = q.host AND crawl_id = c.id AND lane >= ${LANE.retry}
    ORDER BY lane, rank LIMIT 1) retry ON true
  WHERE c.state = 'running' AND ($1::integer IS NULL OR c.id = $1)`;

/** One of the hosts that are next in turn, if most of them wait because of errors. */
export async function failingHost(sql: Sql, crawlId: number | null): Promise<FailingHost | undefined> {
  const next = await sql.query<{ host: string; error: string | null }>(NEXT_HOSTS, [crawlId]);
  const failing = next.flatMap(({ host, error }) => (error === null ? [] : { host, error }));
  return failing.length > next.length / 2 ? failing[0] : undefined;
}
