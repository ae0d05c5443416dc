import { crawlById, type Crawl } from '@crawlfleet/database';
import {
  collectResults,
  countJobResults,
  jobById,
  jobStatusOf,
  readResults,
  saveJob,
  storeJobEvent,
  type Job,
  type JobResult,
  type JobStatus,
  type ResultRange,
  type StoredJob,
} from '@crawlfleet/frontier';
import { CrawlfleetError, type Settings } from '@crawlfleet/model';
import type { Context } from './context.ts';
import { parseSeeds } from './seeds.ts';
import { withRendering } from './settings.ts';
import { startCrawl, startingSettings } from './start.ts';
import { crawlNames } from './status.ts';
import { parseUrl } from './typed-url.ts';

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export interface FoundJob {
  job: StoredJob;
  crawl: Crawl;
}

export interface JobProgress {
  status: JobStatus;
  error?: string;
  completed: number;
  total: number;
}

/** `urls` are as they were asked for, and `seedOf` makes a seed of one. */
export async function startJob(
  context: Context,
  job: Job,
  { urls, seedOf, settings }: { urls: string[]; seedOf: (url: string) => string; settings: Partial<Settings> },
): Promise<void> {
  const seeds = parseSeeds(context.access, urls.map(seedOf));
  const defaults = startingSettings(context);
  const all = { ...defaults, ...withRendering(defaults, settings) };
  const batch = job.kind === 'crawl' ? [] : urls.map((url) => ({ sourceUrl: url, url: parseUrl(seedOf(url), all) }));
  await startCrawl(context, {
    name: `${job.kind === 'crawl' ? 'crawl' : 'batch'}-${job.id}`,
    seeds,
    settings,
    async onCreated(sql, { id }) {
      await saveJob(sql, id, job, batch);
      await storeJobEvent(sql, id, job, { event: 'started' });
    },
  });
}

/** Whether any job or map is stored. One that is over still has events to send, and is yet to be deleted. */
export async function hasJobs(context: Context): Promise<boolean> {
  return (await crawlNames(context)).some((name) => UUID.test(/^(?:crawl|batch|map)-(.*)/.exec(name)?.[1] ?? ''));
}

export async function getJob({ database }: Context, id: string): Promise<FoundJob> {
  const job = UUID.test(id) ? await jobById(database, id) : undefined;
  const crawl = job && (await crawlById(database, job.crawlId));
  if (job && crawl) return { job, crawl };
  throw new CrawlfleetError('not_found', 'There is no such job. It may have expired.');
}

/** If this says that the job is over, `jobResults` then has all that it gave. */
export async function jobProgress({ database }: Context, { job, crawl }: FoundJob): Promise<JobProgress> {
  const state = jobStatusOf(job, crawl);
  const isOver = state.status !== 'scraping';
  await collectResults(database, job, isOver);
  return { ...state, ...(await countJobResults(database, job, isOver)) };
}

export function jobResults({ database }: Context, { job }: FoundJob, range: ResultRange): Promise<JobResult[]> {
  return readResults(database, job.crawlId, range);
}
