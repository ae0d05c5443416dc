// A webhook's row is its queue's lock: whoever has claimed it sends its events, in order.
import type { Sql } from '@crawlfleet/database';
import type { Problem } from '@crawlfleet/model';
import { EVENT_TYPE, HAS_UNDELIVERED } from '@crawlfleet/queries';
import type { WebhookEvent } from './events.ts';

export interface WebhookClaim {
  crawlId: number;
  token: string;
}

export interface ClaimedWebhook {
  /** The next to send. Null if there is none, or if changes before it are in no event yet. */
  event: WebhookEvent | null;
  trusted: boolean;
  failures: number;
  failingMs: number;
}

const CLAIMED_AT_ONCE = 100;
const ATTEMPTS_KEPT = 50;

const CLAIM = `
  WITH due AS (
    SELECT crawl_id FROM webhooks w
    WHERE ($1::integer IS NULL OR crawl_id = $1) AND due_at <= now() AND ${HAS_UNDELIVERED}
      AND (claim IS NULL OR claimed_until < now() OR NOT EXISTS (SELECT FROM workers WHERE id = w.worker))
      AND EXISTS (SELECT FROM crawls WHERE id = w.crawl_id AND state <> 'deleting')
    ORDER BY due_at LIMIT ${CLAIMED_AT_ONCE} FOR UPDATE SKIP LOCKED
  )
  UPDATE webhooks SET claim = gen_random_uuid(), worker = $2, claimed_until = now() + $3::float8 * interval '1 ms'
  WHERE crawl_id IN (SELECT crawl_id FROM due) RETURNING crawl_id AS "crawlId", claim AS token`;

export function claimWebhooks(sql: Sql, only: number | null, worker: string, forMs: number): Promise<WebhookClaim[]> {
  return sql.query<WebhookClaim>(CLAIM, [only, worker, forMs]);
}

/** Undefined if the claim is lost. */
export async function renewClaim(sql: Sql, claim: WebhookClaim, forMs: number): Promise<ClaimedWebhook | undefined> {
  const [next] = await sql.query<ClaimedWebhook>(
    `WITH w AS (
       UPDATE webhooks SET claimed_until = now() + $3::float8 * interval '1 ms' WHERE crawl_id = $1 AND claim = $2 RETURNING *)
     SELECT trusted, failures, (
         SELECT json_build_object('id', id, 'body', body) FROM webhook_events
         WHERE crawl_id = $1 AND after_change <= w.last_change ORDER BY after_change, n LIMIT 1) AS event,
       coalesce(extract(epoch FROM now() - failing_since) * 1000, 0)::float8 AS "failingMs"
     FROM w`,
    [claim.crawlId, claim.token, forMs],
  );
  return next;
}

/** Parts of a `WITH`, after a `w` that has a row if the claim holds. They note an attempt at the event $3, and forget the oldest. */
const noteAttempt = (code: string, message: string): string => `
  noted AS (
    INSERT INTO webhook_attempts (crawl_id, n, event_id, type, code, message)
    SELECT $1, coalesce((SELECT max(n) FROM webhook_attempts WHERE crawl_id = $1), 0) + 1, $3::text,
      (SELECT ${EVENT_TYPE} FROM webhook_events WHERE crawl_id = $1 AND id = $3 LIMIT 1), ${code}, ${message}
    FROM w RETURNING n),
  forgotten AS (DELETE FROM webhook_attempts WHERE crawl_id = $1 AND n <= (SELECT n FROM noted) - ${ATTEMPTS_KEPT})`;

export async function recordDelivery(sql: Sql, { crawlId, token }: WebhookClaim, { id }: WebhookEvent): Promise<void> {
  await sql.query(
    `WITH w AS (
       UPDATE webhooks SET delivered = delivered + 1, failures = 0, failing_since = NULL, code = NULL, message = NULL
       WHERE crawl_id = $1 AND claim = $2 RETURNING 1), ${noteAttempt('NULL', 'NULL')}
     DELETE FROM webhook_events WHERE id = $3 AND crawl_id = $1 AND EXISTS (SELECT FROM w)`,
    [crawlId, token, id],
  );
}

/** Ends the claim. With no delay, the webhook is stopped. There is no event if it could not be made. */
export async function recordFailedDelivery(
  sql: Sql,
  { crawlId, token }: WebhookClaim,
  event: WebhookEvent | null,
  { code, message, retryAfterMs }: Problem & { retryAfterMs: number | null },
  delayMs: number | null,
): Promise<void> {
  await sql.query(
    `WITH w AS (
       UPDATE webhooks SET claim = NULL, failures = failures + 1, failing_since = coalesce(failing_since, now()),
         code = $4, message = $5, due_at = now() + $6::float8 * interval '1 ms', retry_after = now() + $7::float8 * interval '1 ms'
       WHERE crawl_id = $1 AND claim = $2 RETURNING 1), ${noteAttempt('$4::text', '$5::text')}
     SELECT FROM w`,
    [crawlId, token, event?.id ?? null, code, message, delayMs, Math.min(retryAfterMs ?? 0, delayMs ?? 0)],
  );
}

export async function releaseWebhook(sql: Sql, { crawlId, token }: WebhookClaim): Promise<void> {
  await sql.query('UPDATE webhooks SET claim = NULL, due_at = now() WHERE crawl_id = $1 AND claim = $2', [
    crawlId,
    token,
  ]);
}
