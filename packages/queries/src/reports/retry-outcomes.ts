import type { Sql } from '@crawlfleet/database';
import type { Outcome } from '@crawlfleet/model';

export interface RetryOutcome {
  state: 'fetched' | 'failed' | 'blocked';
  /** Its errors' codes. */
  codes: string[];
  urls: number;
}

// One statement, so that a URL on its way from one of these tables to another is seen in one of them.
const UNDER_WAY = `
  SELECT ARRAY(SELECT url_id FROM frontier WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])
               UNION ALL SELECT url_id FROM renders WHERE crawl_id = $1)::float8[] AS ids,
         ARRAY(SELECT items FROM backlog WHERE crawl_id = $1 AND type = 'pages') AS backlog`;

const OUTCOMES = `
  SELECT CASE WHEN state IN ('failed', 'blocked') THEN state::text WHEN code IS NOT NULL THEN 'failed'
           ELSE 'fetched' END AS state,
    array_remove(array_agg(DISTINCT code), NULL) AS codes, count(*) AS urls
  FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) GROUP BY 1 ORDER BY 1`;

/** What came of URLs that were queued again. It leaves out those that still wait, which may have their old rows. */
export async function retryOutcomes(sql: Sql, crawlId: number, urlIds: number[]): Promise<RetryOutcome[]> {
  const [found] = await sql.query<{ ids: number[]; backlog: string[] }>(UNDER_WAY, [crawlId, urlIds]);
  const unparsed = (found?.backlog ?? []).flatMap((outcomes) =>
    (JSON.parse(outcomes) as Outcome[]).map(({ urlId }) => urlId),
  );
  const waiting = new Set([...(found?.ids ?? []), ...unparsed]);
  return sql.query<RetryOutcome>(OUTCOMES, [crawlId, urlIds.filter((id) => !waiting.has(id))]);
}
