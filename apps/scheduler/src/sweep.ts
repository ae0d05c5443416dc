import type { Archive } from '@crawlfleet/archive';
import type { Sql } from '@crawlfleet/database';
import { unknownKeys } from '@crawlfleet/frontier';

/** Far longer than a fetcher may take between storing a segment and recording it. */
export const ORPHAN_AGE_MS = 3_600_000;
const CHUNK = 1000;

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
