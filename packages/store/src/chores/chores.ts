import type { Database, Sql } from '../database/database.ts';
import { withLedger, type Ledger } from '../ledger/ledger.ts';
import { recrawlRange, reparseRange, retryRange, type Range, type RetryFilter } from './again.ts';
import { rejudgeRange } from './rejudge.ts';

/** `readmit` follows a wider scope, and `rejudge` any change of the rules. */
export type ChoreKind = 'readmit' | 'rejudge' | 'retry' | 'recrawl' | 'reparse';

const CHUNK = 2000;
/** A reparse feeds the backlog no further than this, so that it never holds up the fetchers. */
const REPARSE_BACKLOG = 2000;

export async function addChore({ sql, crawl }: Ledger, kind: ChoreKind, filter: RetryFilter = {}): Promise<void> {
  const statement = 'INSERT INTO chores (crawl_id, kind, filter) VALUES ($1, $2, $3)';
  await sql.query(statement, [crawl.id, kind, JSON.stringify(filter)]);
}

const NEXT = `
  SELECT id, kind, filter, after_url_id AS after FROM chores
  WHERE crawl_id = $1 AND (kind <> 'reparse' OR $2 AND (SELECT coalesce(sum(size), 0) FROM backlog) < ${REPARSE_BACKLOG})
  ORDER BY id LIMIT 1`;

/** Does a chunk of the crawl's oldest chore. Gives how many URLs that queued, or null if there was nothing to do. */
export async function doChore(database: Database, crawlId: number, { reparse = true } = {}): Promise<number | null> {
  const queued = await withLedger(database, crawlId, async (ledger) => {
    const { sql, crawl } = ledger;
    type Chore = { id: number; kind: ChoreKind; filter: RetryFilter; after: number };
    const [chore] = await sql.query<Chore>(NEXT, [crawlId, reparse]);
    if (!chore) return null;
    const range: Range = [crawlId, chore.after, chore.after + CHUNK];
    if (chore.kind === 'retry') await retryRange(ledger, range, chore.filter);
    else if (chore.kind === 'recrawl') await recrawlRange(ledger, range);
    else if (chore.kind === 'reparse') await reparseRange(ledger, range);
    else await rejudgeRange(ledger, range, chore.kind === 'readmit');
    if (chore.after + CHUNK >= crawl.lastUrlId) await sql.query('DELETE FROM chores WHERE id = $1', [chore.id]);
    else await sql.query('UPDATE chores SET after_url_id = $2 WHERE id = $1', [chore.id, chore.after + CHUNK]);
    if (ledger.enqueued > 0) await reopen(ledger);
    return ledger.enqueued;
  });
  return queued ?? null;
}

/** Does all but a reparse, which needs parsers. A scheduler finishes what a killed command leaves. */
export async function finishChores(database: Database, crawlId: number): Promise<number> {
  let total = 0;
  for (let queued; (queued = await doChore(database, crawlId, { reparse: false })) !== null;) total += queued;
  return total;
}

/** Lets a finished crawl run again. */
export async function reopen({ sql, crawl }: Ledger): Promise<void> {
  if (crawl.state !== 'finished') return;
  await sql.query(`UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL WHERE id = $1`, [crawl.id]);
}

export interface Errand {
  crawlId: number;
  hasChores: boolean;
  hasFixes: boolean;
}

/** Crawls in any state that have chores or depth fixes. */
export function listErrands(sql: Sql, crawlId: number | null): Promise<Errand[]> {
  return sql.query<Errand>(
    `SELECT * FROM (
       SELECT id AS "crawlId", id IN (SELECT crawl_id FROM chores) AS "hasChores",
              (SELECT min(url_id) FROM depth_fixes WHERE crawl_id = c.id) IS NOT NULL AS "hasFixes"
       FROM crawls c WHERE state <> 'deleting' AND ($1::integer IS NULL OR id = $1)) errand
     WHERE "hasChores" OR "hasFixes"`,
    [crawlId],
  );
}
