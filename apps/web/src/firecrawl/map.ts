// A map is a short crawl, which is deleted before the answer is sent.
import { randomUUID } from 'node:crypto';
import { crawlNames, findCrawl, isOver, removeCrawl, startCrawl, waitFor, type Crawl } from '@crawlfleet/client';
import { shortText, urlText } from '@crawlfleet/client/inputs';
import { formatCount, messageOf, UnavailableError, type Settings } from '@crawlfleet/model';
import { rootOf, seedUrlOf } from '@crawlfleet/url';
import * as z from 'zod';
import { whenClientLeaves } from '../api/listing.ts';
import type { App, Context } from '../context.ts';
import { firecrawlError, noPageOf, sendNoPage } from './errors.ts';
import { mapLinks, type Found } from './map-links.ts';
import { callerLabels, lacking, timeout } from './options.ts';
import { seedOf } from './seed.ts';

const MAX_LINKS = 100_000;
const MAX_MAPS = 8;
const MAP_NAME = /^map-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
/** Twice the longest timeout, so no server still waits for a map that is this old. */
const ABANDONED_MS = 600_000;

const body = z.strictObject({
  url: urlText,
  search: shortText.optional(),
  sitemap: z.enum(['include', 'skip', 'only']).default('include'),
  includeSubdomains: z.boolean().default(true),
  ignoreQueryParameters: z.boolean().default(true),
  limit: z.int().min(1).max(MAX_LINKS).default(5000),
  timeout: timeout.default(10_000),
  ignoreCache: z.boolean().optional(),
  location: lacking('location'),
  threatProtection: lacking('threatProtection'),
  auditMetadata: lacking('auditMetadata'),
  ...callerLabels,
});
type MapOptions = z.output<typeof body>;

function crawlSettings(seed: string, { sitemap, includeSubdomains, timeout: maxTime }: MapOptions): Partial<Settings> {
  const hasPath = rootOf(seedUrlOf(seed)).folder !== '/';
  return {
    scope: hasPath ? 'prefix' : includeSubdomains ? 'domain' : 'host',
    sitemaps: sitemap !== 'skip',
    // Sitemaps are at their seed's depth.
    maxDepth: sitemap === 'only' ? 0 : null,
    // For the case that this server dies.
    maxTime: 2 * maxTime,
    retries: 0,
  };
}

/** Until the crawl ends, time is up, or there are enough links. Says whether the site has no more. */
async function explore(context: Context, crawl: Crawl, options: MapOptions, closed: AbortSignal): Promise<boolean> {
  const deadline = Date.now() + options.timeout;
  // Counting reads every row, so it waits for their number to double. A search ranks all that it can get.
  let countAt = options.search ? MAX_LINKS : options.limit;
  let isWhole = false;
  const isEnough = async (now: Crawl): Promise<boolean> => {
    isWhole = now.state === 'finished' && now.reason === null;
    if (isOver(now) || Date.now() >= deadline || now.lastUrlId > 2 * MAX_LINKS) return true;
    if (now.lastUrlId < countAt) return false;
    countAt = 2 * now.lastUrlId;
    return (await mapLinks(context, now, options)).links.length >= options.limit;
  };
  const onOutage = (message: string): void => {
    if (Date.now() >= deadline) throw new UnavailableError('database_unavailable', message);
  };
  await waitFor(context, crawl, isEnough, { signal: closed, onOutage });
  return isWhole;
}

/** Those of a server that died before it could answer. */
async function removeAbandonedMaps(context: Context): Promise<void> {
  for (const name of (await crawlNames(context)).filter((each) => MAP_NAME.test(each))) {
    const crawl = await findCrawl(context, name);
    if (crawl && Date.now() - crawl.createdAt.getTime() > ABANDONED_MS) await removeCrawl(context, crawl);
  }
}

export function addMapRoute(app: App, context: Context): void {
  const running = new Set<Promise<unknown>>();
  const sweep = (): Promise<void> =>
    removeAbandonedMaps(context).catch((error: unknown) =>
      context.log.warn({ err: messageOf(error) }, 'The crawls of abandoned maps were not deleted.'),
    );
  let timer: NodeJS.Timeout | undefined;
  app.addHook('onListen', async () => void (timer = setInterval(() => void sweep(), ABANDONED_MS / 10)));
  app.addHook('onClose', async () => {
    clearInterval(timer);
    await Promise.allSettled(running);
  });

  async function map(options: MapOptions, closed: AbortSignal): Promise<Found & { isWhole: boolean }> {
    const seeds = seedOf(context, options.url);
    const settings = crawlSettings(seeds.urls[0]!, options);
    const crawl = await startCrawl(context, { name: `map-${randomUUID()}`, seeds, settings });
    try {
      const isWhole = await explore(context, crawl, options, closed);
      return { isWhole, ...(await mapLinks(context, crawl, options)) };
    } finally {
      await removeCrawl(context, crawl);
    }
  }

  app.post('/v2/map', { schema: { body } }, async ({ body: options }, reply) => {
    if (running.size >= MAX_MAPS) {
      const message = `This server makes ${MAX_MAPS} maps at once, and is making as many.`;
      return reply
        .code(429)
        .header('retry-after', 5)
        .send(firecrawlError({ code: 'too_many_requests', message }));
    }
    const work = map(options, whenClientLeaves(reply));
    running.add(work);
    const { links, seed, isWhole } = await work.finally(() => running.delete(work));
    if (seed?.error && links.every(({ url }) => url === seed.url)) return sendNoPage(reply, noPageOf(seed));
    const isCut = !isWhole && links.length < options.limit;
    const warning = `The site was not read to its end within ${formatCount(options.timeout)} ms, so it may have more URLs. A longer timeout may find them.`;
    return { success: true, links: links.slice(0, options.limit), warning: isCut ? warning : undefined };
  });
}
