// Crawls and batches: starting them, reading their results, and cancelling them.
import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  cancelCrawl,
  getJob,
  jobProgress,
  jobResults,
  parseSeeds,
  startJob,
  type FoundJob,
  type Job,
} from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { jobDocumentOf, type DocumentOptions } from '@crawlfleet/export';
import { CrawlfleetError, UsageError } from '@crawlfleet/model';
import { seedUrlOf } from '@crawlfleet/url';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { batchRequest, batchSettings, crawlRequest, crawlSettings, webhookOf } from './job-options.ts';
import { settingsOf, type ScrapeOptions } from './options.ts';
import { seedOf } from './seed.ts';

const PATHS: Record<Job['kind'], string> = { crawl: '/v2/crawl', batch_scrape: '/v2/batch/scrape' };

const MAX_DOCUMENTS = 100;
const MAX_BYTES = 10_000_000;
/** Slow pages make shorter answers, so that no client times out. */
const MAX_MS = 10_000;
const MAX_ERRORS = 10_000;
/** The MCP server and older SDKs follow `next` with no pause for as long as a job runs. */
const EMPTY_PAGE_MS = 500;

const params = z.object({ id: shortText });
const querystring = z.object({
  skip: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(1).optional(),
});

function addressOf({ headers, host, protocol }: FastifyRequest, { kind, id }: Pick<Job, 'kind' | 'id'>): string {
  return `${headers['x-forwarded-proto'] === 'https' ? 'https' : protocol}://${host}${PATHS[kind]}/${id}`;
}

/** An idempotency key gives the id, so that its second job is refused as a name that is taken. */
function newId({ headers: { 'x-idempotency-key': key } }: FastifyRequest): string {
  if (!key) return randomUUID();
  const digest = createHash('sha256').update(String(key)).digest('hex');
  return digest.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

/** A URL with no scheme gets http://, as in Firecrawl. So a batch knows the row of each. */
const withScheme = (url: string): string => (url.includes('://') ? url : `http://${url.trim()}`);

/** The rest became settings, where secrets are masked. */
const storedOptions = ({ formats, blockAds }: ScrapeOptions): DocumentOptions => ({ formats, blockAds });

function isUsable({ access }: Context, url: string): boolean {
  try {
    parseSeeds(access, [withScheme(url)]);
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/** The documents after a position. A document that is larger than the bound comes alone. */
async function documentsAfter(
  context: Context,
  found: FoundJob,
  after: number,
  limit: number,
): Promise<{ data: object[]; last: number; hasMore: boolean }> {
  const endsAt = performance.now() + MAX_MS;
  const results = await jobResults(context, found, { after, limit: limit + 1, isDocument: true });
  const data: object[] = [];
  let bytes = 0;
  for (const result of results.slice(0, limit)) {
    const document = await jobDocumentOf({ ...context, crawl: found.crawl }, found.job, result);
    bytes += Buffer.byteLength(JSON.stringify(document));
    if (data.length > 0 && (bytes > MAX_BYTES || performance.now() > endsAt)) break;
    data.push(document);
  }
  return { data, last: results[data.length - 1]?.position ?? after, hasMore: results.length > data.length };
}

function addStartRoutes(app: App, context: Context): void {
  app.post(PATHS.crawl, { schema: { body: crawlRequest } }, async (request) => {
    const { body } = request;
    const { urls } = seedOf(context, body.url);
    const settings = {
      ...(await settingsOf(context, body.scrapeOptions, urls)),
      ...crawlSettings(body, seedUrlOf(urls[0]!)),
    };
    const options = storedOptions(body.scrapeOptions);
    const job: Job = { id: newId(request), kind: 'crawl', options, pageLimit: body.limit, webhook: webhookOf(body) };
    await startJob(context, job, { urls: [body.url], seedOf: (url) => url, settings });
    return { success: true, id: job.id, url: addressOf(request, job) };
  });

  app.post(PATHS.batch_scrape, { schema: { body: batchRequest } }, async (request) => {
    const { body } = request;
    const invalid = new Set(body.ignoreInvalidURLs ? body.urls.filter((url) => !isUsable(context, url)) : []);
    const usable = body.urls.filter((url) => !invalid.has(url));
    // With none left, the first is refused with its cause.
    const urls = usable.length > 0 ? usable : body.urls;
    const seeds = parseSeeds(context.access, urls.map(withScheme));
    const settings = { ...(await settingsOf(context, body, seeds.urls)), ...batchSettings(body) };
    const options = storedOptions(body);
    const job: Job = { id: newId(request), kind: 'batch_scrape', options, pageLimit: null, webhook: webhookOf(body) };
    await startJob(context, job, { urls, seedOf: withScheme, settings });
    return { success: true, id: job.id, url: addressOf(request, job), invalidURLs: [...invalid] };
  });
}

export function addJobRoutes(app: App, context: Context): void {
  addStartRoutes(app, context);
  app.get(`${PATHS.crawl}/active`, () => {
    throw new CrawlfleetError('not_found', 'crawlfleet lacks the list of active crawls. Its dashboard shows them.');
  });
  for (const path of Object.values(PATHS)) {
    app.get(`${path}/:id`, { schema: { params, querystring } }, async (request) => {
      const { skip, limit = MAX_DOCUMENTS } = request.query;
      const found = await getJob(context, request.params.id);
      const progress = await jobProgress(context, found);
      const { data, last, hasMore } = await documentsAfter(context, found, skip ?? 0, Math.min(limit, MAX_DOCUMENTS));
      if (skip !== undefined && data.length === 0 && progress.status === 'scraping') await sleep(EMPTY_PAGE_MS);
      const next = `${addressOf(request, found.job)}?skip=${last}${request.query.limit ? `&limit=${limit}` : ''}`;
      return {
        success: true,
        ...progress,
        creditsUsed: progress.completed,
        expiresAt: found.job.expiresAt,
        next: hasMore || progress.status === 'scraping' ? next : undefined,
        data,
      };
    });

    app.get(`${path}/:id/errors`, { schema: { params, querystring } }, async (request) => {
      const found = await getJob(context, request.params.id);
      const { job } = found;
      await jobProgress(context, found);
      const range = { after: request.query.skip ?? 0, limit: MAX_ERRORS, isDocument: false };
      const results = await jobResults(context, found, range);
      const blocked = new Set(results.filter(({ code }) => code === 'robots_disallowed'));
      const last = results[MAX_ERRORS - 1];
      return {
        success: true,
        errors: results
          .filter((result) => job.kind !== 'crawl' || !blocked.has(result))
          .map(({ position, fetchedAt, sourceUrl, code, message }) => ({
            id: `${job.id}-${position}`,
            timestamp: fetchedAt ?? undefined,
            url: sourceUrl,
            code,
            error: message,
          })),
        robotsBlocked: [...blocked].map(({ sourceUrl }) => sourceUrl),
        next: last && `${addressOf(request, job)}/errors?skip=${last.position}`,
      };
    });

    app.delete(`${path}/:id`, { schema: { params } }, async (request) => {
      await cancelCrawl(context, (await getJob(context, request.params.id)).crawl);
      return { success: true, status: 'cancelled' };
    });
  }
}
