// `renders` holds outcomes on a detour from the backlog through a browser and back. A page is recorded only after it,
// so it is written once, and its links and hooks are those of its DOM.
import type { Statement } from '@crawlfleet/database';
import type { Outcome } from '@crawlfleet/model';
import { reservesBudget, type KnownUrl, type Result } from '@crawlfleet/rules';
import type { CounterChanges, CrawlChanges } from '../crawl-changes.ts';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { addEntries } from './entries.ts';

const INSERT = `
  INSERT INTO renders (crawl_id, url_id, segment_id, host, outcome)
  SELECT $1, "urlId", "segmentId", host, outcome
  FROM json_to_recordset($2::json) AS page ("urlId" bigint, "segmentId" bigint, host text, outcome text)`;

const TAKE_ALL = `
  WITH taken AS (DELETE FROM renders WHERE crawl_id = $1 RETURNING segment_id, outcome)
  SELECT segment_id AS "segmentId", json_agg(outcome) AS outcomes FROM taken GROUP BY segment_id`;

/** Counts outcomes into `renders`, or with -1 out of it. */
export function countRenders(changes: CounterChanges, outcomes: Outcome[], sign: number): void {
  changes.count('total', 'awaitingRender', sign * outcomes.length);
  changes.count('total', 'promisedByRenders', sign * outcomes.filter(reservesBudget).length);
}

export function queueRenders(changes: CrawlChanges, results: Result[], urls: Map<number, KnownUrl>): Statement[] {
  const rows = results.flatMap(({ outcome, segmentId }) => {
    const url = urls.get(outcome.urlId);
    const isReparse = outcome.state === 'reparse';
    if (!url || (isReparse && url.page?.segmentId !== segmentId)) return [];
    countRenders(changes, [outcome], 1);
    const stored = JSON.stringify(isReparse ? { ...outcome, replaces: url.page?.digest } : outcome);
    return { urlId: url.id, segmentId, host: url.host, outcome: stored };
  });
  return rows.length > 0 ? [[INSERT, [changes.crawl.id, JSON.stringify(rows)]]] : [];
}

/** Sends all that waits for a browser back to the parsers, as it was fetched. */
export async function withdrawRenders(transaction: CrawlTransaction): Promise<void> {
  const { sql, crawl } = transaction;
  const groups = await sql.query<{ segmentId: number; outcomes: string[] }>(TAKE_ALL, [crawl.id]);
  const entries = groups.flatMap(({ segmentId, outcomes }) =>
    withoutRepeats(outcomes.map((text) => JSON.parse(text) as Outcome)).map((items) => {
      countRenders(transaction, items, -1);
      return { crawlId: crawl.id, segmentId, type: 'pages' as const, items };
    }),
  );
  await addEntries(sql, entries);
}

/** Two reparses may have queued the same page, and an entry may name a URL only once. */
function withoutRepeats(outcomes: Outcome[]): Outcome[][] {
  const first = new Map(outcomes.map((outcome) => [outcome.urlId, outcome]));
  const repeats = outcomes.filter((outcome) => first.get(outcome.urlId) !== outcome);
  return [[...first.values()], ...repeats.map((outcome) => [outcome])];
}
