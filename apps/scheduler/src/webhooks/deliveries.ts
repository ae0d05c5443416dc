import { crawlById, type Crawl } from '@crawlfleet/database';
import {
  changesToAnnounce,
  claimWebhooks,
  jobOfCrawl,
  recordDelivery,
  recordFailedDelivery,
  releaseWebhook,
  renewClaim,
  type ClaimedWebhook,
  type StoredJob,
  type WebhookClaim,
} from '@crawlfleet/frontier';
import { messageOf, UnavailableError } from '@crawlfleet/model';
import { webhookDelayOf } from '@crawlfleet/rules';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import type { Sender, SendFailure } from './send.ts';

const TIMEOUT_MS = 15_000;
const CLAIM_MS = 2 * TIMEOUT_MS;

/** Sends each crawl's events one at a time, and those of different crawls side by side. */
export class Deliveries {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #crawlId: number | null;
  readonly #running = new Set<Promise<void>>();
  #sender: Promise<Sender> | undefined;

  constructor(services: Services, runtime: WorkerRuntime, crawlId: number | null) {
    this.#services = services;
    this.#runtime = runtime;
    this.#crawlId = crawlId;
  }

  /** Does not wait for any receiver. */
  async startDue(): Promise<void> {
    const runtime = this.#runtime;
    for (const claim of await claimWebhooks(this.#services.database, this.#crawlId, runtime.identity.id, CLAIM_MS)) {
      const running = this.#deliver(claim)
        .catch((error: unknown) => {
          // The claim then runs out, and the event is sent again.
          if (!(error instanceof UnavailableError)) runtime.fail(error);
        })
        .finally(() => this.#running.delete(running));
      this.#running.add(running);
    }
  }

  /** Once the scheduler is stopping, which breaks off the attempts. Its claims end when it is no longer registered. */
  async close(): Promise<void> {
    await Promise.all(this.#running);
    (await this.#sender)?.close();
  }

  async #deliver(claim: WebhookClaim): Promise<void> {
    const { database } = this.#services;
    const { stopping } = this.#runtime;
    const sender = await (this.#sender ??= import('./send.ts').then(({ Sender }) => new Sender()));
    while (!stopping.aborted) {
      // A new URL ends the claim. So if the claim still holds below, its trust is for the URL that is read here.
      const crawl = await crawlById(database, claim.crawlId);
      const url = crawl?.settings.webhook;
      if (!url) return;
      const job = await jobOfCrawl(database, crawl.id);
      const unmade = (await this.#announceChanges(crawl)) ?? (await this.#announceJob(crawl, job));
      const next = await renewClaim(database, claim, CLAIM_MS);
      if (!next) return;
      if (unmade) return this.#backOff(crawl, claim, { ...next, event: null }, unmade);
      if (!next.event) return releaseWebhook(database, claim);
      const headers = job?.webhook?.url === url ? job.webhook.headers : [];
      const receiver = { url, headers, trusted: next.trusted, settings: crawl.settings, timeoutMs: TIMEOUT_MS };
      const failure = await sender.send(next.event, receiver, stopping);
      if (failure) return this.#backOff(crawl, claim, next, failure);
      await recordDelivery(database, claim, next.event);
    }
  }

  /** One crawl's unreadable bytes must not end the scheduler, so an error counts as a failed attempt. */
  async #announceChanges(crawl: Crawl): Promise<SendFailure | null> {
    const range = await changesToAnnounce(this.#services.database, crawl.id);
    if (!range) return null;
    try {
      const { makeChangesEvent } = await import('./changes-event.ts');
      await makeChangesEvent({ ...this.#services, crawl, signal: this.#runtime.stopping }, range);
      return null;
    } catch (error) {
      const message = `The changes could not be read. ${messageOf(error)}`;
      return { code: 'changes_unreadable', message, status: null, retryAfterMs: null };
    }
  }

  /** One event at a time, so that a dead receiver does not have every page stored twice. */
  async #announceJob(crawl: Crawl, job: StoredJob | undefined): Promise<SendFailure | null> {
    if (!job?.isAnnouncing || job.hasEvents) return null;
    try {
      const { makeJobEvent } = await import('./job-event.ts');
      await makeJobEvent(this.#services, crawl, job, this.#runtime.stopping);
      return null;
    } catch (error) {
      const message = `A page could not be read. ${messageOf(error)}`;
      return { code: 'page_unreadable', message, status: null, retryAfterMs: null };
    }
  }

  async #backOff(crawl: Crawl, claim: WebhookClaim, before: ClaimedWebhook, failure: SendFailure): Promise<void> {
    const { database, log } = this.#services;
    if (this.#runtime.stopping.aborted) return;
    const delayMs = webhookDelayOf({ ...failure, failures: before.failures + 1, failingMs: before.failingMs });
    await recordFailedDelivery(database, claim, before.event, failure, delayMs);
    const facts = { crawl: crawl.name, code: failure.code };
    if (delayMs === null) log.warn(facts, `A webhook is stopped until \`redeliver\`. ${failure.message}`);
    else log.debug(facts, `A webhook will be tried again. ${failure.message}`);
  }
}
