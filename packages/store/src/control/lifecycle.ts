import { CrawlfleetError, type CrawlState, type Settings } from '@crawlfleet/model';
import { readCounters } from '../counters.ts';
import { deletedError, findCrawl, withDefaults, type Crawl } from '../crawls.ts';
import type { Database, Sql } from '../database/database.ts';
import { toJson } from '../encode.ts';
import { withCrawlTransaction, type CrawlTransaction } from '../transaction/crawl-transaction.ts';

/** Undefined if the name is taken. */
export async function createCrawl(sql: Sql, name: string, settings: Partial<Settings>): Promise<Crawl | undefined> {
  const created = await sql.query(
    `INSERT INTO crawls (name, state, settings) VALUES ($1, 'running', $2) ON CONFLICT DO NOTHING RETURNING id`,
    [name, toJson(withDefaults(settings))],
  );
  return created.length > 0 ? findCrawl(sql, name) : undefined;
}

/** Like `withCrawlTransaction`, for a user who must be told that the crawl is gone. */
export async function control<Result>(
  database: Database,
  crawl: Crawl,
  work: (transaction: CrawlTransaction) => Promise<Result>,
): Promise<Result> {
  const done = await withCrawlTransaction(database, crawl.id, async (transaction) => ({
    result: await work(transaction),
  }));
  if (done) return done.result;
  throw deletedError(crawl);
}

export function wrongState({ name, state }: Crawl, consequence: string): CrawlfleetError {
  return new CrawlfleetError('wrong_state', `The crawl ${JSON.stringify(name)} is ${state}, so ${consequence}.`);
}

export function refuseIfCancelled(crawl: Crawl): void {
  if (crawl.state === 'cancelled') throw wrongState(crawl, 'it takes no more work; `recrawl` starts it again');
}

async function move({ sql, crawl }: CrawlTransaction, state: CrawlState): Promise<void> {
  if (crawl.state === state) return;
  if (crawl.state === 'finished' || crawl.state === 'cancelled') {
    throw wrongState(
      crawl,
      `it cannot be ${state === 'running' ? 'resumed; `recrawl` visits its pages again' : state}`,
    );
  }
  await sql.query(
    `WITH withdrawn AS (DELETE FROM leases WHERE crawl_id = $1 AND worker IS NULL)
     UPDATE crawls SET state = $2, reason = NULL, ended_at = CASE WHEN $2 = 'cancelled' THEN now() END WHERE id = $1`,
    [crawl.id, state],
  );
}

export function pauseCrawl(database: Database, crawl: Crawl): Promise<void> {
  return control(database, crawl, (transaction) => move(transaction, 'paused'));
}

export function cancelCrawl(database: Database, crawl: Crawl): Promise<void> {
  return control(database, crawl, (transaction) => move(transaction, 'cancelled'));
}

export function resumeCrawl(database: Database, crawl: Crawl): Promise<void> {
  return control(database, crawl, async (transaction) => {
    const { storedBytes = 0 } = (await readCounters(transaction.sql, crawl.id)).total;
    if (transaction.crawl.state === 'paused' && storedBytes >= (transaction.crawl.settings.maxStorage ?? Infinity)) {
      throw wrongState(transaction.crawl, 'raise its --max-storage first: its stored bytes have reached that limit');
    }
    await move(transaction, 'running');
  });
}
