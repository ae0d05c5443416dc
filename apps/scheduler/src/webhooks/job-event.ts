import type { Crawl } from '@crawlfleet/database';
import { jobDocumentOf } from '@crawlfleet/export';
import {
  collectResults,
  jobStatusOf,
  markAnnounced,
  readResults,
  storeJobEvent,
  type JobNews,
  type JobResult,
  type StoredJob,
} from '@crawlfleet/frontier';
import type { Services } from '@crawlfleet/runtime';

/** Stores a job's next event, if it has one: a page, or after the last of those its end. `crawl` was read first. */
export async function makeJobEvent(
  services: Services,
  crawl: Crawl,
  job: StoredJob,
  signal: AbortSignal,
): Promise<void> {
  const { database } = services;
  const { status, error } = jobStatusOf(job, crawl);
  const store = (position: number | null, news?: JobNews): Promise<void> =>
    database.transaction(async (sql) => {
      if ((await markAnnounced(sql, job, position)) && news) await storeJobEvent(sql, crawl.id, job, news);
    });
  async function nextResult(): Promise<JobResult | undefined> {
    const range = { after: job.announced, limit: 1 };
    const [collected] = await readResults(database, crawl.id, range);
    if (collected) return collected;
    await collectResults(database, job, status !== 'scraping');
    return (await readResults(database, crawl.id, range))[0];
  }

  if (status === 'cancelled') return store(null);
  const result = job.webhook?.events.includes('page') ? await nextResult() : undefined;
  if (!result) return status === 'scraping' ? undefined : store(null, { event: status, error });
  const { position, sourceUrl, message } = result;
  if (!result.isDocument) {
    const data = [{ metadata: { sourceURL: sourceUrl, error: message } }];
    return store(position, { event: 'page', data, error: message });
  }
  const document = await jobDocumentOf({ ...services, crawl, signal }, job, result);
  // Once stopped, the threads give no true content.
  signal.throwIfAborted();
  await store(position, { event: 'page', data: [document] });
}
