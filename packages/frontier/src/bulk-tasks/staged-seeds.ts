// A long list of seeds is stored as bulk tasks, one for each chunk, which belong to no crawl until all are stored.
// So a command that is stopped has given a crawl either none of its seeds or all of them.
import type { Sql } from '@crawlfleet/database';
import { CrawlfleetError } from '@crawlfleet/model';
import type { CrawlTransaction } from '../crawl-transaction.ts';

const NO_CRAWL = 0;

export interface SeedChunk {
  urls: string[];
  trusted: boolean;
}

/** Gives the id of the task. */
export async function stageSeeds(sql: Sql, chunk: SeedChunk): Promise<number> {
  const [task] = await sql.query<{ id: number }>(
    `INSERT INTO bulk_tasks (crawl_id, kind, options)
     VALUES (${NO_CRAWL}, 'seeds', $1::jsonb || jsonb_build_object('stagedAt', now())) RETURNING id`,
    [JSON.stringify(chunk)],
  );
  return task?.id ?? 0;
}

/** Gives the crawl these tasks. */
export async function assignStagedSeeds({ sql, crawl }: CrawlTransaction, ids: number[]): Promise<void> {
  const assigned = await sql.query('UPDATE bulk_tasks SET crawl_id = $1 WHERE id = ANY($2::bigint[]) RETURNING id', [
    crawl.id,
    ids,
  ]);
  if (assigned.length === ids.length) return;
  throw new CrawlfleetError('wrong_state', 'The seeds took over a day to arrive, so none was added. Give them again.');
}

/** Removes what stopped commands left behind. */
export async function dropAbandonedSeeds(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM bulk_tasks WHERE crawl_id = ${NO_CRAWL} AND (options ->> 'stagedAt')::timestamptz < now() - interval '1 day'`,
  );
}
