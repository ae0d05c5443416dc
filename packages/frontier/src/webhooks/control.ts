import type { Sql } from '@crawlfleet/database';
import { endOfChanges } from '@crawlfleet/queries';

const NO_BACK_OFF =
  'due_at = now(), retry_after = NULL, failures = 0, failing_since = NULL, code = NULL, message = NULL';

/** A crawl's first webhook is told of changes from now on. A later one takes over what is undelivered. */
export async function saveWebhook(sql: Sql, crawlId: number, trusted: boolean): Promise<void> {
  await sql.query(
    `INSERT INTO webhooks (crawl_id, trusted, last_change) VALUES ($1, $2, ${endOfChanges('$1::integer')})
     ON CONFLICT (crawl_id) DO UPDATE SET trusted = $2, claim = NULL, ${NO_BACK_OFF}`,
    [crawlId, trusted],
  );
}

export async function trustWebhook(sql: Sql, crawlId: number): Promise<void> {
  await sql.query('UPDATE webhooks SET trusted = true WHERE crawl_id = $1', [crawlId]);
}

export async function removeWebhook(sql: Sql, crawlId: number): Promise<void> {
  // In this order, since no event of changes is made without the first row.
  for (const table of ['webhooks', 'webhook_events', 'webhook_attempts'])
    await sql.query(`DELETE FROM ${table} WHERE crawl_id = $1`, [crawlId]);
}

export async function restartWebhook(sql: Sql, crawlId: number): Promise<void> {
  await sql.query(`UPDATE webhooks SET ${NO_BACK_OFF} WHERE crawl_id = $1`, [crawlId]);
}

/** Ends a back-off that has more than a few seconds to go, though not before the time that the receiver asked for. */
export async function hastenWebhook(sql: Sql, crawlId: number): Promise<void> {
  await sql.query(
    `UPDATE webhooks SET due_at = least(due_at, greatest(now(), retry_after))
     WHERE crawl_id = $1 AND due_at > now() + interval '5 s'`,
    [crawlId],
  );
}
