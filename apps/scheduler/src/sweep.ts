import type { Archive } from '@crawlfleet/archive';
import { NOW_MS, type Sql } from '@crawlfleet/database';
import { unknownKeys } from '@crawlfleet/frontier';

/** Far longer than a fetcher may take between storing a segment and recording it. */
const ORPHAN_AGE_MS = 3_600_000;
const CHUNK = 1000;

/** By the database's clock: a scheduler whose own is ahead would delete segments that are about to be recorded. */
export async function orphanCutoff(sql: Sql): Promise<Date> {
  const [row] = await sql.query<{ now: number }>(`SELECT ${NOW_MS} AS now`);
  return new Date(row!.now - ORPHAN_AGE_MS);
}

/** Deletes segments that this database stored before `olderThan` and never recorded. Returns how many. */
export async function sweepOrphans(sql: Sql, archive: Archive, olderThan: Date, stop?: AbortSignal): Promise<number> {
  let swept = 0;
  const old: string[] = [];
  const sweep = async (): Promise<void> => {
    const orphans = await archive.sweepable(await unknownKeys(sql, old.splice(0)));
    if (orphans.length > 0) await archive.delete(orphans);
    swept += orphans.length;
  };
  for await (const { key, storedAt } of archive.list()) {
    if (stop?.aborted) return swept;
    if (storedAt < olderThan && old.push(key) === CHUNK) await sweep();
  }
  if (old.length > 0) await sweep();
  return swept;
}
