// A crawl's advisory lock. Commits share it, so they run side by side. Commands, bulk tasks and the end of the crawl
// take it exclusively, so no commit is half done while they look.
import type { Statement } from './database.ts';

/** The bytes of "craw". */
const CRAWL_LOCKS = 1668440439;

/** SQL calls that take the lock until the transaction ends. `id` is an SQL expression. */
export const exclusiveLock = (id: string): string => `pg_advisory_xact_lock(${CRAWL_LOCKS}, ${id})`;
export const sharedLock = (id: string): string => `pg_advisory_xact_lock_shared(${CRAWL_LOCKS}, ${id})`;
export const trySharedLock = (id: string): string => `pg_try_advisory_xact_lock_shared(${CRAWL_LOCKS}, ${id})`;

const IS_UNCHANGED = `
  SELECT require_fresh(EXISTS (
    SELECT FROM crawls WHERE id = $1 AND settings_version = $2 AND round = $3 AND state <> 'deleting'))`;

/** Begins a batch that was prepared from this crawl. The check is a statement of its own, to see past a wait for the lock. */
export function shareCrawl({
  id,
  settingsVersion,
  round,
}: {
  id: number;
  settingsVersion: number;
  round: number;
}): Statement[] {
  return [
    [`SELECT ${sharedLock('$1')}`, [id]],
    [IS_UNCHANGED, [id, settingsVersion, round]],
  ];
}
