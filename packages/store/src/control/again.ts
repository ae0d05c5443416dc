import type { Settings } from '@crawlfleet/core/settings';
import { addChore, finishChores } from '../chores/chores.ts';
import type { Crawl } from '../crawls.ts';
import type { Database, Sql } from '../database/database.ts';
import { withLedger, type Ledger } from '../ledger/ledger.ts';
import { control, refuseIfCancelled, wrongState } from './lifecycle.ts';
import { forgetSetAside } from './set-aside.ts';
import { applySettings } from './settings.ts';

/** Queues failed URLs again, and says how many. */
export async function retryUrls(
  database: Database,
  crawl: Crawl,
  only: { host?: string; code?: string },
): Promise<number> {
  const statement = `SELECT coalesce(sum(count), 0) AS count FROM counters
    WHERE crawl_id = $1 AND facet = 'total' AND value = 'retried'`;
  const retried = async (sql: Sql): Promise<number> =>
    (await sql.query<{ count: number }>(statement, [crawl.id]))[0]?.count ?? 0;
  // A scheduler may do some of the chore, so the answer comes from a counter.
  const before = await control(database, crawl, async (ledger) => {
    refuseIfCancelled(ledger.crawl);
    await forgetSetAside(ledger.sql, crawl.id, only.host ?? null);
    await addChore(ledger, 'retry', { host: only.host, codes: only.code === undefined ? undefined : [only.code] });
    return retried(ledger.sql);
  });
  await finishChores(database, crawl.id);
  return (await retried(database)) - before;
}

async function beginRound(ledger: Ledger): Promise<void> {
  await ledger.sql.query(
    `WITH reset AS (DELETE FROM clocks WHERE crawl_id = $1)
     UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL, round = round + 1 WHERE id = $1`,
    [ledger.crawl.id],
  );
  await forgetSetAside(ledger.sql, ledger.crawl.id, null);
  await addChore(ledger, 'recrawl');
}

/** Starts the next round. A recrawl that is under way just goes on. */
export async function startRecrawl(database: Database, crawl: Crawl, settings: Partial<Settings> = {}): Promise<void> {
  await control(database, crawl, async (ledger) => {
    const { state, round } = ledger.crawl;
    if (state === 'paused' || (state === 'running' && round === 0)) {
      throw wrongState(ledger.crawl, 'let it finish, or cancel it, before a recrawl');
    }
    await applySettings(ledger, settings);
    if (state !== 'running') await beginRound(ledger);
  });
  await finishChores(database, crawl.id);
}

/** Starts a round for each finished crawl whose `--every` has passed. */
export async function startDueRecrawls(database: Database): Promise<number> {
  const due = await database.query<{ id: number; round: number }>(
    `SELECT id, round FROM crawls
     WHERE state = 'finished' AND ended_at + (settings ->> 'every')::float8 * interval '1 ms' <= now()`,
  );
  for (const { id, round } of due) {
    await withLedger(database, id, async (ledger) => {
      if (ledger.crawl.state === 'finished' && ledger.crawl.round === round) await beginRound(ledger);
    });
  }
  return due.length;
}

export function startReparse(database: Database, crawl: Crawl): Promise<void> {
  return control(database, crawl, async (ledger) => {
    await ledger.sql.query(
      `WITH restarted AS (DELETE FROM chores WHERE crawl_id = $1 AND kind = 'reparse')
       DELETE FROM counters WHERE crawl_id = $1 AND facet = 'reparse'`,
      [crawl.id],
    );
    await addChore(ledger, 'reparse');
  });
}

/** Whether parsers still have work for the crawl. */
export async function isParsing(sql: Sql, crawlId: number): Promise<boolean> {
  const work = await sql.query(
    `SELECT FROM chores WHERE crawl_id = $1 AND kind = 'reparse' UNION ALL SELECT FROM backlog WHERE crawl_id = $1 LIMIT 1`,
    [crawlId],
  );
  return work.length > 0;
}
