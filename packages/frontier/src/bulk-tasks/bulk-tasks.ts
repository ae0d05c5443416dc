import type { Database, Sql } from '@crawlfleet/database';
import { backlogFor, FOR_PARSERS, pluginOf } from '@crawlfleet/queries';
import { reopen, withCrawlTransaction, type CrawlTransaction } from '../crawl-transaction.ts';
import { recheckUrls } from '../recheck/recheck.ts';
import {
  addSeedRoots,
  indexRange,
  queueSkippedDocuments,
  recrawlRange,
  reparseRange,
  retryRange,
  retryRenders,
  type Range,
  type RecrawlOptions,
  type ReparseOptions,
  type RetryFilter,
} from './ranges.ts';
import { reapplyRules } from './reapply-rules.ts';
import { settleAliases, type AliasOptions } from './settle-aliases.ts';
import { insertStagedSeeds, type SeedChunk } from './staged-seeds.ts';

/**
 * A change to all of a crawl's URLs, done a chunk at a time.
 * `readmit` follows a wider scope, and `rejudge` any change of the rules. `index` brings the full-text index up to date.
 * `roots` follows a change to the scope `prefix`, and goes before the others, which judge by that scope.
 */
export type BulkTaskKind =
  'readmit' | 'rejudge' | 'retry' | 'recrawl' | 'reparse' | 'index' | 'roots' | 'documents' | 'aliases';

type BulkTask = { id: number; after: number } & (
  | { kind: BulkTaskKind; options: RetryFilter & RecrawlOptions & ReparseOptions & AliasOptions }
  | { kind: 'seeds'; options: SeedChunk }
);

const CHUNK = 2000;
/** A reparse feeds the backlog no further than this, so that it never holds up the fetchers. */
const REPARSE_BACKLOG = 2000;

export async function addBulkTask(
  { sql, crawl }: CrawlTransaction,
  kind: BulkTaskKind,
  options: RetryFilter & RecrawlOptions & ReparseOptions = {},
): Promise<void> {
  const statement = 'INSERT INTO bulk_tasks (crawl_id, kind, options) VALUES ($1, $2, $3)';
  await sql.query(statement, [crawl.id, kind, JSON.stringify(options)]);
}

const NEXT = `
  SELECT id, kind, options, after_url_id AS after FROM bulk_tasks
  WHERE crawl_id = $1 AND (kind NOT IN ${FOR_PARSERS} OR $2 AND ${backlogFor(pluginOf('$1'), '$3')} < ${REPARSE_BACKLOG})
  ORDER BY kind <> 'roots', id LIMIT 1`;

/**
 * Does a chunk of the crawl's oldest task. Gives how many URLs that queued, or null if there was nothing to do.
 * `alone` is for a scheduler of this crawl only, whose reparse must not wait for the backlog of others.
 */
export async function runBulkTaskChunk(
  database: Database,
  crawlId: number,
  { reparse = true, alone = false } = {},
): Promise<number | null> {
  const queued = await withCrawlTransaction(database, crawlId, async (transaction) => {
    const { sql, crawl } = transaction;
    const [task] = await sql.query<BulkTask>(NEXT, [crawlId, reparse, alone ? crawlId : null]);
    if (!task) return null;
    const range: Range = [crawlId, task.after, task.after + CHUNK];
    if (task.kind === 'seeds') await insertStagedSeeds(transaction, task.id, task.options);
    else if (task.kind === 'retry') await retryRange(transaction, range, task.options);
    else if (task.kind === 'recrawl') await recrawlRange(transaction, range, task.options);
    else if (task.kind === 'reparse') await reparseRange(transaction, range, task.options);
    else if (task.kind === 'index') await indexRange(transaction, range);
    else if (task.kind === 'documents') await queueSkippedDocuments(transaction, range);
    else if (task.kind === 'aliases') await settleAliases(transaction, range, task.options);
    else if (task.kind === 'roots') await addSeedRoots(transaction, range);
    else await reapplyRules(transaction, range, task.kind === 'readmit');
    const renders = task.kind === 'retry' ? await retryRenders(transaction, range, task.options) : 0;
    const isDone = task.kind === 'seeds' || task.after + CHUNK >= crawl.lastUrlId;
    if (isDone) await sql.query('DELETE FROM bulk_tasks WHERE id = $1', [task.id]);
    else await sql.query('UPDATE bulk_tasks SET after_url_id = $2 WHERE id = $1', [task.id, task.after + CHUNK]);
    if (transaction.enqueued + renders > 0) await reopen(transaction);
    return transaction.enqueued;
  });
  return queued ?? null;
}

/** Does all but those that need parsers. A scheduler finishes what a killed command leaves. */
export async function finishBulkTasks(database: Database, crawlId: number): Promise<number> {
  let total = 0;
  for (let queued; (queued = await runBulkTaskChunk(database, crawlId, { reparse: false })) !== null;) total += queued;
  // A seed may have given known pages a shorter path, which can bring their links within the depth limit.
  while (await recheckUrls(database, crawlId));
  return total;
}

export interface PendingWork {
  crawlId: number;
  hasBulkTasks: boolean;
  hasRechecks: boolean;
}

/** Crawls in any state that have bulk tasks or rechecks. */
export function listPendingWork(sql: Sql, crawlId: number | null): Promise<PendingWork[]> {
  return sql.query<PendingWork>(
    `SELECT * FROM (
       SELECT id AS "crawlId", id IN (SELECT crawl_id FROM bulk_tasks) AS "hasBulkTasks",
              (SELECT min(url_id) FROM rechecks WHERE crawl_id = c.id) IS NOT NULL AS "hasRechecks"
       FROM crawls c WHERE state <> 'deleting' AND ($1::integer IS NULL OR id = $1)) pending
     WHERE "hasBulkTasks" OR "hasRechecks"`,
    [crawlId],
  );
}
