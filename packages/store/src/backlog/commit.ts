import type { Database } from '../database/database.ts';
import { keyOf } from '../encode.ts';
import { withCrawlTransaction } from '../transaction/crawl-transaction.ts';
import { recordPages, type Result } from '../transaction/record-pages.ts';
import type { SeenCache } from '../transaction/seen-cache.ts';
import { HAND_BACK } from './entries.ts';

export type { Result } from '../transaction/record-pages.ts';

export interface FoundTrap {
  pattern: string;
  host: string;
  pages: number;
}

export interface ParsedEntry {
  id: number;
  /** The plug-in that it was read with. */
  plugin: string | null;
  results: Result[];
  traps: FoundTrap[];
}

const TAKE = 'DELETE FROM backlog WHERE id = ANY($1::bigint[]) RETURNING id, new_bytes AS "newBytes"';

const NOTE_TRAPS = `
  INSERT INTO traps (host, crawl_id, pattern_key, pattern, pages)
  SELECT host, $1, key, pattern, pages
  FROM json_to_recordset($2::json) AS trap (host text, key uuid, pattern text, pages integer)
  ON CONFLICT DO NOTHING`;

/** Records backlog entries of one crawl, each at most once. No URL may be in two of them. */
export async function commitEntries(
  database: Database,
  crawlId: number,
  entries: ParsedEntry[],
  cache: SeenCache,
): Promise<{ mayFreeWork: boolean }> {
  const committed = await withCrawlTransaction(database, crawlId, async (transaction) => {
    // What was read with a plug-in that the crawl has since given up is read again.
    const idsOf = (isCurrent: boolean): number[] =>
      entries.filter(({ plugin }) => (plugin === transaction.crawl.settings.plugin) === isCurrent).map(({ id }) => id);
    const stale = idsOf(false);
    if (stale.length > 0) await transaction.sql.query(`${HAND_BACK} WHERE id = ANY($1::bigint[])`, [stale]);
    const taken = await transaction.sql.query<{ id: number; newBytes: number }>(TAKE, [idsOf(true)]);
    for (const { newBytes } of taken) transaction.count('total', 'storedBytes', newBytes);
    const ours = entries.filter((entry) => taken.some(({ id }) => id === entry.id));
    const traps = ours.flatMap((entry) => entry.traps).map((trap) => ({ ...trap, key: keyOf(trap.pattern) }));
    if (traps.length > 0) transaction.write(transaction.sql.query(NOTE_TRAPS, [crawlId, JSON.stringify(traps)]));
    const learned = await recordPages(
      transaction,
      ours.flatMap(({ results }) => results),
      cache,
    );
    return { learned, mayFreeWork: transaction.enqueued > 0 || transaction.crawl.settings.maxPages !== null };
  });
  for (const [url, seen] of committed?.learned ?? []) cache.set(url, seen);
  return { mayFreeWork: committed?.mayFreeWork ?? false };
}
