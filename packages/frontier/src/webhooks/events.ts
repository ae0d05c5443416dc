// Making events. A body is stored as it will be sent, so every attempt has the same bytes.
import { crawlById, type Crawl, type Sql } from '@crawlfleet/database';
import type { ChangeLine } from '@crawlfleet/model';
import { crawlStatus, endOfChanges, type ChangeRange } from '@crawlfleet/queries';
import { noteJobStopped } from '../jobs/jobs.ts';

export interface WebhookEvent {
  id: string;
  body: string;
}

const bodyOf = (type: string, data: object, timestamp = new Date().toISOString()): string =>
  JSON.stringify({ type, timestamp, data });

/** Call it in the transaction that has finished or paused the crawl. Its lock means that no change is half committed. */
export async function storeStateEvent(sql: Sql, { id, settings }: Pick<Crawl, 'id' | 'settings'>): Promise<void> {
  // A job's last event follows those of its pages, so a scheduler makes it.
  if (await noteJobStopped(sql, id)) return;
  const crawl = settings.webhook === null ? undefined : await crawlById(sql, id);
  if (!crawl) return;
  const { name, state, reason, round, counts, changes } = await crawlStatus(sql, crawl);
  await sql.query(
    `INSERT INTO webhook_events (crawl_id, after_change, body) VALUES ($1, ${endOfChanges('$1::integer')}, $2)`,
    [id, bodyOf(`crawl.${state}`, { crawl: name, reason, round, counts, changes })],
  );
}

/** The changes that come before the first stored event. Undefined if there are none. */
export async function changesToAnnounce(sql: Sql, crawlId: number): Promise<ChangeRange | undefined> {
  const [range] = await sql.query<ChangeRange>(
    `SELECT last_change AS after,
       coalesce((SELECT min(after_change) FROM webhook_events WHERE crawl_id = $1), ${endOfChanges('$1')}) AS last
     FROM webhooks WHERE crawl_id = $1`,
    [crawlId],
  );
  return range && range.last > range.after ? range : undefined;
}

/** `pages` are the lines that follow the position `after`. It stores nothing if another scheduler was first. */
export async function storeChangesEvent(sql: Sql, crawl: Crawl, after: number, pages: ChangeLine[]): Promise<void> {
  await sql.query(
    `WITH moved AS (
       UPDATE webhooks SET last_change = last_change + $3 WHERE crawl_id = $1 AND last_change = $2 RETURNING 1)
     INSERT INTO webhook_events (crawl_id, after_change, body) SELECT $1, $2, $4 FROM moved`,
    [crawl.id, after, pages.length, bodyOf('pages.changed', { crawl: crawl.name, pages }, pages.at(-1)?.at)],
  );
}
