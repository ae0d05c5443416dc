import { addBulkTask, finishBulkTasks } from '../bulk-tasks/bulk-tasks.ts';
import { crawlById, type Crawl } from '../crawls.ts';
import type { Database, Sql } from '../database/database.ts';
import { withCrawlTransaction } from '../transaction/crawl-transaction.ts';

const ALL_CRAWLS = 0;

/** With a null crawl, for all. The host's URLs end as `blocked` when their turn comes. */
export async function banHost(sql: Sql, host: string, crawl: Crawl | null): Promise<void> {
  await sql.query('INSERT INTO bans (host, crawl_id) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    host,
    crawl?.id ?? ALL_CRAWLS,
  ]);
}

export interface Lifted {
  bans: number;
  traps: number;
  /** A ban for all crawls remains, after one crawl's was lifted. */
  stillBanned: boolean;
}

/** Lifts the host's bans and traps, and queues again what they blocked. */
export async function unbanHost(database: Database, host: string, crawl: Crawl | null): Promise<Lifted> {
  const mine = 'host = $1 AND ($2::integer IS NULL OR crawl_id = $2)';
  const parameters = [host, crawl?.id ?? null];
  const bans = await database.query(`DELETE FROM bans WHERE ${mine} RETURNING host`, parameters);
  const traps = await database.query(
    `UPDATE traps SET lifted = true WHERE ${mine} AND NOT lifted RETURNING host`,
    parameters,
  );
  const remaining = await database.query(`SELECT FROM bans WHERE host = $1 AND crawl_id = ${ALL_CRAWLS}`, [host]);
  const affected = await database.query<{ id: number }>(`SELECT crawl_id AS id FROM queues WHERE ${mine}`, parameters);
  for (const { id } of remaining.length > 0 ? [] : affected) {
    if ((await crawlById(database, id))?.state === 'cancelled') continue;
    await withCrawlTransaction(database, id, (transaction) =>
      addBulkTask(transaction, 'retry', { host, codes: ['banned', 'trap'] }),
    );
    await finishBulkTasks(database, id);
  }
  return { bans: bans.length, traps: traps.length, stillBanned: remaining.length > 0 };
}
