// A long list of seeds is stored as bulk tasks, one for each chunk, which belong to no crawl until all are stored.
// So a command that is stopped has given a crawl either none of its seeds or all of them.
import { WORKER_SILENCE_MS, type Sql } from '@crawlfleet/database';
import { CrawlfleetError } from '@crawlfleet/model';
import { insertSeeds } from '../admit/seeds.ts';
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

// One transaction writes a host's rows and an index's pages once for all its seeds, but everyone else waits for it.
const CHUNKS_WHILE_IDLE = 10;

// It stops at a task of another sort, since a crawl's tasks are done in order.
const TAKE_FOLLOWING = `
  WITH following AS (
    SELECT id, bool_and(kind = 'seeds' AND options -> 'trusted' = to_jsonb($3::boolean)) OVER (ORDER BY id) AS is_alike
    FROM (SELECT * FROM bulk_tasks WHERE crawl_id = $1 AND id > $2 ORDER BY id LIMIT ${CHUNKS_WHILE_IDLE - 1}) task
    WHERE NOT EXISTS (SELECT FROM workers WHERE seen_at > now() - ${WORKER_SILENCE_MS} * interval '1 ms')
  ), taken AS (
    DELETE FROM bulk_tasks WHERE id IN (SELECT id FROM following WHERE is_alike) RETURNING id, options
  )
  SELECT options -> 'urls' AS urls FROM taken ORDER BY id`;

/** Stores the seeds of a task. While there is no worker to hold up, it does the tasks that follow too, and removes those. */
export async function insertStagedSeeds(
  transaction: CrawlTransaction,
  taskId: number,
  { urls, trusted }: SeedChunk,
): Promise<void> {
  const { sql, crawl } = transaction;
  const following = await sql.query<{ urls: string[] }>(TAKE_FOLLOWING, [crawl.id, taskId, trusted]);
  await insertSeeds(transaction, urls.concat(...following.map((chunk) => chunk.urls)), trusted);
}

/** Removes what stopped commands left behind. */
export async function dropAbandonedSeeds(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM bulk_tasks WHERE crawl_id = ${NO_CRAWL} AND (options ->> 'stagedAt')::timestamptz < now() - interval '1 day'`,
  );
}
