// A job's events have Firecrawl's bodies, and are stored and sent as any others.
import { randomUUID } from 'node:crypto';
import type { Sql } from '@crawlfleet/database';
import { endOfChanges } from '@crawlfleet/queries';
import type { Job, JobEvent, StoredJob } from './jobs.ts';

export interface JobNews {
  event: JobEvent;
  data?: unknown[];
  error?: string;
}

/** It stores nothing if the job did not ask for such events. */
export async function storeJobEvent(sql: Sql, crawlId: number, job: Job, news: JobNews): Promise<void> {
  const { event, data = [], error } = news;
  if (!job.webhook?.events.includes(event)) return;
  const about = { success: error === undefined, type: `${job.kind}.${event}`, id: job.id, webhookId: randomUUID() };
  await sql.query(
    `INSERT INTO webhook_events (crawl_id, after_change, body) VALUES ($1, ${endOfChanges('$1::integer')}, $2)`,
    [crawlId, JSON.stringify({ ...about, data, metadata: job.webhook.metadata, error })],
  );
}

/** Moves on to a result's position, or with null to the end. False if another scheduler was first. */
export async function markAnnounced(sql: Sql, job: StoredJob, position: number | null): Promise<boolean> {
  const moved = await sql.query(
    `UPDATE jobs SET announced = coalesce($3, announced), is_announcing = $3::bigint IS NOT NULL
     WHERE crawl_id = $1 AND announced = $2 AND is_announcing RETURNING 1`,
    [job.crawlId, job.announced, position],
  );
  return moved.length > 0;
}
