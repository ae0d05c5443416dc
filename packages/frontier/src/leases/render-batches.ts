import type { Session, Sql } from '@crawlfleet/database';
import type { Outcome } from '@crawlfleet/model';
import type { RecordLocation } from '@crawlfleet/queries';
import { countRenders } from '../backlog/renders.ts';
import { CounterChanges } from '../crawl-changes.ts';
import type { Batch } from './claim.ts';

/** A fetched page that waits for a browser. */
export interface PageToRender {
  id: number;
  /** Renderings of it that began and came to nothing. */
  attempts: number;
  outcome: Outcome;
  /** Null if its segment is gone. */
  record: RecordLocation | null;
}

/** What became of the pages of a lease. Those that it does not name go on waiting. */
export interface RenderRelease {
  /** For each of the release's outcomes, the id of its page. */
  ids: Map<Outcome, number>;
  /** Pages whose attempt does not count, since it was cut short through no fault of theirs. */
  handedBack: number[];
}

const READ = `
  SELECT id, attempts, outcome,
    (SELECT json_build_object('location', location, 'key', key) FROM segments WHERE id = r.segment_id) AS segment
  FROM renders r WHERE crawl_id = $1 AND host = $2 ORDER BY id LIMIT $3`;

/** The oldest pages of a lease's host. No URL is among them twice. */
export async function pagesToRender(sql: Sql, { crawlId, host }: Batch, limit: number): Promise<PageToRender[]> {
  type Row = { id: number; attempts: number; outcome: string; segment: { location: string; key: string } | null };
  const byUrl = new Map<number, PageToRender>();
  for (const { segment, ...row } of await sql.query<Row>(READ, [crawlId, host, limit])) {
    const outcome = JSON.parse(row.outcome) as Outcome;
    if (byUrl.has(outcome.urlId)) continue;
    byUrl.set(outcome.urlId, {
      ...row,
      outcome,
      record: segment && outcome.span ? { ...segment, ...outcome.span } : null,
    });
  }
  return [...byUrl.values()];
}

/** Noted before the browser gets the page, so that one which kills its fetcher is found out. False if it no longer waits. */
export async function noteRenderAttempt(sql: Sql, id: number): Promise<boolean> {
  const noted = await sql.query(
    `UPDATE renders SET attempts = attempts + 1
     WHERE id = $1 AND set_config('synchronous_commit', 'off', true) = 'off' RETURNING id`,
    [id],
  );
  return noted.length > 0;
}

const FINISH = `
  WITH handed_back AS (UPDATE renders SET attempts = attempts - 1 WHERE id = ANY($2::bigint[]))
  DELETE FROM renders WHERE id = ANY($1::bigint[]) RETURNING id`;

/** Takes a lease's finished pages out of `renders`. Gives the outcomes of those that were still there. */
export async function finishRenders(
  sql: Session,
  crawlId: number,
  { ids, handedBack }: RenderRelease,
): Promise<Outcome[]> {
  const removed = new Set(
    (await sql.query<{ id: number }>(FINISH, [[...ids.values()], handedBack])).map(({ id }) => id),
  );
  const outcomes = [...ids].filter(([, id]) => removed.has(id)).map(([outcome]) => outcome);
  const changes = new CounterChanges(crawlId);
  countRenders(changes, outcomes, -1);
  await sql.batch({ changes: changes.statements() });
  return outcomes;
}
