import type { Crawl, Sql } from '@crawlfleet/database';
import { maskWebhookUrl } from '@crawlfleet/model';

export interface WebhookStatus {
  /** Only its origin, since the rest may be secret. */
  url: string;
  /** Events that the receiver has taken. */
  delivered: number;
  /** `changes` are lines of the log that are in no event yet. */
  undelivered: { events: number; changes: number };
  /** Attempts that have failed in a row, and why the last did. */
  failures: number;
  error: { code: string; sentence: string } | null;
  /** Whether nothing more is sent until `redeliver`. */
  stopped: boolean;
  /** Null if it is stopped, or has nothing to send. */
  nextAttemptAt: string | null;
}

const lastNumbered = (crawlId: string): string =>
  `coalesce((SELECT last_change FROM page_positions WHERE crawl_id = ${crawlId}), 0)`;

/** SQL for the position that the log's last committed change has, or will get: positions have no gaps. */
export const endOfChanges = (crawlId: string): string =>
  `(${lastNumbered(crawlId)} + (SELECT count(*) FROM changes WHERE crawl_id = ${crawlId} AND position IS NULL))`;

/** An SQL condition on `webhooks w`. */
export const HAS_UNDELIVERED = `(
  EXISTS (SELECT FROM webhook_events WHERE crawl_id = w.crawl_id) OR w.last_change < ${lastNumbered('w.crawl_id')}
  OR EXISTS (SELECT FROM changes WHERE crawl_id = w.crawl_id AND position IS NULL)
  OR EXISTS (SELECT FROM jobs WHERE crawl_id = w.crawl_id AND is_announcing))`;

const ERROR = `CASE WHEN code IS NOT NULL THEN json_build_object('code', code, 'sentence', message) END AS error`;

const STATUS = `
  SELECT delivered, failures, due_at AS "dueAt",
    json_build_object('events', (SELECT count(*) FROM webhook_events WHERE crawl_id = $1),
      'changes', ${endOfChanges('$1')} - last_change) AS undelivered,
    ${ERROR}
  FROM webhooks WHERE crawl_id = $1`;

type Stored = Pick<WebhookStatus, 'delivered' | 'undelivered' | 'failures' | 'error'> & { dueAt: Date | null };

export async function webhookStatus(sql: Sql, { id, settings: { webhook } }: Crawl): Promise<WebhookStatus | null> {
  if (webhook === null) return null;
  const [stored] = await sql.query<Stored>(STATUS, [id]);
  if (!stored) return null;
  const { dueAt, ...facts } = stored;
  const isWaiting = dueAt !== null && facts.undelivered.events + facts.undelivered.changes > 0;
  return {
    url: maskWebhookUrl(webhook),
    ...facts,
    stopped: dueAt === null,
    nextAttemptAt: isWaiting ? dueAt.toISOString() : null,
  };
}

/** SQL for the type of a row of `webhook_events`. It is near the start of every body, which may be large. */
export const EVENT_TYPE = `substring(left(body, 100) FROM '"type":"([^"]+)"')`;

export interface WaitingEvent {
  /** Its `webhook-id` header. */
  id: string;
  type: string;
  bytes: number;
}

export interface WebhookAttempt {
  at: string;
  /** These two are null if the event could not be made. */
  id: string | null;
  type: string | null;
  /** Null if it was delivered. */
  error: WebhookStatus['error'];
}

/** The first undelivered events, in the order in which they will be sent. */
export function waitingEvents(sql: Sql, crawlId: number, limit: number): Promise<WaitingEvent[]> {
  return sql.query<WaitingEvent>(
    `SELECT id, ${EVENT_TYPE} AS type, octet_length(body) AS bytes
     FROM webhook_events WHERE crawl_id = $1 ORDER BY after_change, n LIMIT $2`,
    [crawlId, limit],
  );
}

/** Newest first. Only the last few are kept. */
export async function webhookAttempts(sql: Sql, crawlId: number): Promise<WebhookAttempt[]> {
  const attempts = await sql.query<Omit<WebhookAttempt, 'at'> & { at: Date }>(
    `SELECT at, event_id AS id, type, ${ERROR} FROM webhook_attempts WHERE crawl_id = $1 ORDER BY n DESC`,
    [crawlId],
  );
  return attempts.map((attempt) => ({ ...attempt, at: attempt.at.toISOString() }));
}
