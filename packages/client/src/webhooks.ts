import { findCrawl, type Crawl } from '@crawlfleet/database';
import {
  hastenWebhook,
  removeWebhook,
  restartWebhook,
  saveWebhook,
  trustWebhook,
  type CrawlTransaction,
} from '@crawlfleet/frontier';
import { counted, CrawlfleetError, type Settings } from '@crawlfleet/model';
import {
  waitingEvents,
  webhookAttempts,
  webhookStatus,
  type WaitingEvent,
  type WebhookAttempt,
  type WebhookStatus,
} from '@crawlfleet/queries';
import { isTrusted, type Access } from './access.ts';
import { changeCrawl } from './change-crawl.ts';
import type { Context } from './context.ts';
import { waitFor, type Waiting } from './wait.ts';

const WAIT_MS = 20_000;
const EVENTS_LISTED = 20;

const isAllDelivered = ({ undelivered }: WebhookStatus): boolean => undelivered.events + undelivered.changes === 0;

function whatIsLeft({ undelivered: { events, changes } }: WebhookStatus): string {
  return [events > 0 && counted(events, 'event'), changes > 0 && counted(changes, 'more change')]
    .filter(Boolean)
    .join(' and ');
}

/** While a crawl runs, events that are on their way are no cause for a warning. */
export function webhookWarnings({ state }: Crawl, webhook: WebhookStatus | null): string[] {
  if (!webhook || isAllDelivered(webhook) || (state === 'running' && !webhook.error)) return [];
  const { url, error, failures, nextAttemptAt } = webhook;
  const cause = error ? ` ${counted(failures, 'attempt')} failed, the last with ${error.code}: ${error.sentence}` : '';
  const next = nextAttemptAt
    ? `A running fleet or \`serve\` tries at ${nextAttemptAt.replace(/T(.{8}).*/, ' $1 UTC')}. To try now, run \`redeliver\`.`
    : 'Nothing more is sent until `redeliver`.';
  return [`Not delivered to ${url}: ${whatIsLeft(webhook)}.${cause} ${next}`];
}

export async function warnOfDroppedEvents(context: Context, name: string, given: Partial<Settings>): Promise<void> {
  const crawl = given.webhook === null && (await findCrawl(context.database, name));
  const webhook = crawl && (await webhookStatus(context.database, crawl));
  if (!webhook || isAllDelivered(webhook)) return;
  context.log.warn({ crawl: name }, `Removing the webhook drops what it has not delivered: ${whatIsLeft(webhook)}.`);
}

/** `crawl` has the settings from before `given`. */
export async function applyWebhook(
  { sql, crawl }: CrawlTransaction,
  given: Partial<Settings>,
  access: Access,
): Promise<void> {
  const { webhook, webhookSecret } = { ...crawl.settings, ...given };
  if (webhook !== crawl.settings.webhook) {
    return webhook === null ? removeWebhook(sql, crawl.id) : saveWebhook(sql, crawl.id, isTrusted(access));
  }
  if (given.webhook && isTrusted(access)) await trustWebhook(sql, crawl.id);
  if (webhookSecret !== crawl.settings.webhookSecret) await restartWebhook(sql, crawl.id);
}

export interface WebhookDeliveries extends WebhookStatus {
  /** The first of the undelivered events. */
  waiting: WaitingEvent[];
  attempts: WebhookAttempt[];
}

/** Null if the crawl has no webhook. */
export async function webhookDeliveries({ database }: Context, crawl: Crawl): Promise<WebhookDeliveries | null> {
  const [status, waiting, attempts] = await Promise.all([
    webhookStatus(database, crawl),
    waitingEvents(database, crawl.id, EVENTS_LISTED),
    webhookAttempts(database, crawl.id),
  ]);
  return status && { ...status, waiting, attempts };
}

/** Starts the back-off afresh, also for a webhook that is stopped. A scheduler does the sending. */
export function redeliver(context: Context, crawl: Crawl): Promise<void> {
  return changeCrawl(context, crawl, async ({ sql, crawl: { id, name, settings } }) => {
    if (settings.webhook === null) throw new CrawlfleetError('wrong_state', `The crawl ${name} has no webhook.`);
    await restartWebhook(sql, id);
  });
}

/** Makes the next attempt due, and waits until all is delivered, or until it is clear that this takes too long. */
export async function awaitDeliveries(context: Context, crawl: Crawl, waiting: Waiting): Promise<void> {
  if (crawl.settings.webhook === null || waiting.signal?.aborted) return;
  const endsAt = performance.now() + WAIT_MS;
  async function isSettled(now: Crawl): Promise<boolean> {
    const webhook = await webhookStatus(context.database, now);
    if (!webhook?.nextAttemptAt || isAllDelivered(webhook)) return true;
    return Date.parse(webhook.nextAttemptAt) - Date.now() > endsAt - performance.now();
  }
  // Without a fleet, no process would be there when a long back-off ends.
  await hastenWebhook(context.database, crawl.id);
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), WAIT_MS);
  const signal = AbortSignal.any([timeUp.signal, ...(waiting.signal ? [waiting.signal] : [])]);
  await waitFor(context, crawl, isSettled, { ...waiting, signal }).finally(() => clearTimeout(timer));
}

/** For a caller that gives no report. */
export async function logUndelivered({ database, log }: Context, crawl: Crawl): Promise<void> {
  for (const warning of webhookWarnings(crawl, await webhookStatus(database, crawl)))
    log.warn({ crawl: crawl.name }, warning);
}
