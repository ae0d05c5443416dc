// Firecrawl's options for a crawl and a batch, and the settings that they stand for.
import { JOB_EVENTS, type Job } from '@crawlfleet/client';
import { urlText } from '@crawlfleet/client/inputs';
import { parseSettings, UsageError, type Header, type Settings, type SettingsInput } from '@crawlfleet/model';
import { ON_PATH, rootOf, urlFilter } from '@crawlfleet/url';
import * as z from 'zod';
import { MAX_SEEDS } from '../api/schemas.ts';
import { callerLabels, lacking, scrapeOptions } from './options.ts';

const webhook = z.preprocess(
  (given) => (typeof given === 'string' ? { url: given } : given),
  z.strictObject({
    url: urlText,
    headers: z.record(z.string(), z.string()).default({}),
    metadata: z
      .record(z.string(), z.unknown())
      .refine((given) => JSON.stringify(given).length <= 16_000, 'Give at most 16,000 characters.')
      .default({}),
    events: z.array(z.enum(JOB_EVENTS)).default([...JOB_EVENTS]),
  }),
);

const zeroDataRetention = lacking('zeroDataRetention', false);

const jobOptions = {
  webhook: webhook.nullish(),
  maxConcurrency: z.int().min(1).nullish(),
  zeroDataRetention,
};

const patterns = z.array(z.string().max(2000)).max(100).nullish();

export const crawlRequest = z.strictObject({
  // The MCP server's example names a folder as `/blog/*`.
  url: urlText.transform((url) => url.replace(/^([^?#]*\/)\*$/, '$1')),
  includePaths: patterns,
  excludePaths: patterns,
  regexOnFullURL: z.boolean().default(false),
  limit: z.int().min(1).max(1_000_000).default(10_000),
  maxDiscoveryDepth: z.int().min(0).nullish(),
  crawlEntireDomain: z.boolean().default(false),
  allowSubdomains: z.boolean().default(false),
  allowExternalLinks: z.boolean().default(false),
  sitemap: lacking('sitemap: only', 'include', 'skip'),
  ignoreQueryParameters: z.boolean().default(false),
  deduplicateSimilarURLs: z.boolean().default(true),
  delay: z.number().min(0).max(86_400).nullish(),
  scrapeOptions: scrapeOptions.extend({ zeroDataRetention }).prefault({}),
  prompt: lacking('prompt'),
  ignoreRobotsTxt: lacking('ignoreRobotsTxt', false),
  robotsUserAgent: lacking('robotsUserAgent'),
  ...jobOptions,
  ...callerLabels,
});

export const batchRequest = scrapeOptions.extend({
  urls: z
    .array(z.string().refine((url) => !url.includes('\0'), 'A URL has no NUL character.'))
    .min(1)
    .max(MAX_SEEDS),
  ignoreInvalidURLs: z.boolean().default(true),
  appendToId: lacking('appendToId'),
  ...jobOptions,
});

type CrawlRequest = z.output<typeof crawlRequest>;
type JobRequest = Pick<CrawlRequest, 'webhook' | 'maxConcurrency'>;

/** The option that each setting comes from, for errors. */
const OPTION_NAMES: Record<string, string> = {
  include: 'includePaths',
  exclude: 'excludePaths',
  maxDepth: 'maxDiscoveryDepth',
  concurrency: 'maxConcurrency',
  header: 'webhook.headers',
};

function parsed(input: SettingsInput): Partial<Settings> {
  try {
    return parseSettings(input);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.code, error.message, OPTION_NAMES[error.field ?? ''] ?? error.field);
  }
}

const common = (request: JobRequest): SettingsInput => ({
  webhook: request.webhook?.url ?? null,
  concurrency: request.maxConcurrency ?? null,
});

const escaped = (text: string): string => text.replaceAll(/[^\w/-]/g, '\\$&');

/** What the scope `prefix` leaves out of the seed's own site, for a crawl with a wider scope. Sitemaps are still read. */
function outsideFolder(seed: string): string[] {
  const { site, folder } = rootOf(seed);
  if (folder === '/') return [];
  const origin = `^https?://(?:www\\.)?${escaped(site)}(?::\\d+)?`;
  return [`${origin}(?!${escaped(folder.slice(0, -1))}(?:[/?]|$))/(?![^?]*sitemap[^/]*\\.(?:xml|txt))`];
}

/** `seed` is in its normal form. */
export function crawlSettings(request: CrawlRequest, seed: string): Partial<Settings> {
  const { crawlEntireDomain, allowSubdomains, allowExternalLinks, ignoreQueryParameters, delay } = request;
  if (ignoreQueryParameters && seed.includes('?')) {
    const message = 'It would take the query off the URL to start from. Leave out one or the other.';
    throw new UsageError('bad_setting', message, 'ignoreQueryParameters');
  }
  // Firecrawl goes one link into other sites. The scope `all` goes on from there, unless the depth stops it.
  if (allowExternalLinks && (request.maxDiscoveryDepth ?? Infinity) > 1) {
    const message = 'crawlfleet has this only with a `maxDiscoveryDepth` of 1. Give that, or leave it out.';
    throw new UsageError('bad_setting', message, 'allowExternalLinks');
  }
  const filters = (given: CrawlRequest['includePaths']): string[] =>
    (given ?? []).filter(Boolean).map((pattern) => (request.regexOnFullURL ? pattern : ON_PATH + pattern));
  const wider = allowExternalLinks ? 'all' : allowSubdomains ? 'domain' : undefined;
  const settings = parsed({
    ...common(request),
    scope: wider ?? (crawlEntireDomain ? 'host' : 'prefix'),
    include: filters(request.includePaths),
    exclude: [...filters(request.excludePaths), ...(wider && !crawlEntireDomain ? outsideFolder(seed) : [])],
    maxPages: request.limit,
    maxDepth: request.maxDiscoveryDepth ?? null,
    sitemaps: request.sitemap !== 'skip',
    stripParam: ignoreQueryParameters ? ['*'] : [],
    keepAliases: !request.deduplicateSimilarURLs,
    delay: delay ? `${Math.ceil(delay * 1000)}ms` : 'auto',
  });
  if (settings.exclude?.some((pattern) => urlFilter(pattern)(seed)))
    throw new UsageError('bad_setting', 'It matches the URL to start from, whose links would be lost.', 'excludePaths');
  return settings;
}

/** Each URL is fetched as it was given, and its redirects may lead anywhere. */
export const batchSettings = (request: JobRequest): Partial<Settings> =>
  parsed({ ...common(request), scope: 'all', maxDepth: 0, keepAliases: true, keepTrackingParams: true });

export function webhookOf({ webhook: given }: JobRequest): Job['webhook'] {
  if (!given) return null;
  const headers = Object.entries(given.headers).map(([name, value]): Header => [name.trim(), value.trim()]);
  // They must be what a crawl could send.
  const { webhook: url } = parsed({ webhook: given.url, header: headers.map(([name, value]) => `${name}: ${value}`) });
  if (headers.some(([name]) => name.includes(':')))
    throw new UsageError('bad_setting', "A header's name has no colon.", 'webhook.headers');
  return { url: url ?? given.url, headers, metadata: given.metadata, events: given.events };
}
