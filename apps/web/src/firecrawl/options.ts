// Firecrawl's options for one page, and the settings that they stand for.
import { checkSettings, hasBrowser, hasScheduler } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { parseSettings, UsageError, type Settings } from '@crawlfleet/model';
import { hostOf, seedUrlOf } from '@crawlfleet/url';
import * as z from 'zod';
import type { Context } from '../context.ts';
import { action, actionSetting, milliseconds } from './actions.ts';
import { ofType } from './typed.ts';

const FORMATS = ['markdown', 'html', 'rawHtml', 'links', 'screenshot'] as const;

export const timeout = z.int().min(1).max(300_000);

/** An option that crawlfleet lacks. It takes only the values that ask for nothing. */
export function lacking(name: string, ...harmless: unknown[]): z.ZodOptional<z.ZodUnknown> {
  const rest = harmless.length > 0 ? `, or give ${harmless.join(' or ')}` : '';
  return z
    .unknown()
    .refine((value) => value === null || harmless.includes(value), `crawlfleet lacks \`${name}\`. Leave it out${rest}.`)
    .optional();
}

/** Clients add these to say who they are. */
export const callerLabels = { origin: shortText.nullish(), integration: shortText.nullish() };

const format = ofType('format', FORMATS).pipe(
  z.strictObject({
    type: z.enum(FORMATS),
    fullPage: z.boolean().optional(),
    quality: lacking('quality'),
    viewport: lacking('viewport'),
  }),
);

const parser = ofType('parser', ['pdf']).pipe(
  z.strictObject({
    type: z.string(),
    mode: lacking('mode', 'auto', 'fast'),
    maxPages: lacking('maxPages'),
    pages: lacking('pages', false),
    pageMarkdown: lacking('pageMarkdown', false),
    blocks: lacking('blocks', false),
    pageMarkers: lacking('pageMarkers', false),
  }),
);

const selectors = z.array(z.string().max(1000)).max(100).default([]);

export const scrapeOptions = z.strictObject({
  formats: z
    .array(format)
    .max(20)
    .refine((all) => all.filter(({ type }) => type === 'screenshot').length < 2, 'Ask for one screenshot at most.')
    .default([{ type: 'markdown' }]),
  onlyMainContent: z.boolean().default(true),
  includeTags: selectors,
  excludeTags: selectors,
  headers: z.record(z.string(), z.string()).default({}),
  timeout: timeout.default(60_000),
  waitFor: milliseconds.default(0),
  actions: z.array(action).max(50).default([]),
  parsers: z.array(parser).min(1, 'crawlfleet always reads PDFs. Leave `parsers` out, or give pdf.').optional(),
  skipTlsVerification: z.boolean().default(false),
  fastMode: z.boolean().default(false),
  blockAds: z.boolean().optional(),
  removeBase64Images: lacking('removeBase64Images', true),
  // There is no cache, so every page is new enough.
  maxAge: z.number().min(0).optional(),
  storeInCache: z.boolean().optional(),
  minAge: lacking('minAge'),
  lockdown: lacking('lockdown', false),
  proxy: lacking('proxy', 'basic', 'auto'),
  mobile: lacking('mobile', false),
  location: lacking('location'),
  profile: lacking('profile'),
  redactPII: lacking('redactPII', false),
  checkPromptInjection: lacking('checkPromptInjection', false),
  threatProtection: lacking('threatProtection'),
  auditMetadata: lacking('auditMetadata'),
  domainTools: lacking('domainTools', false),
  ...callerLabels,
});

export type ScrapeOptions = z.output<typeof scrapeOptions>;

const wantsScreenshot = ({ formats }: ScrapeOptions): boolean => formats.some(({ type }) => type === 'screenshot');

/** The option that each setting comes from, for errors. */
const OPTION_NAMES: Record<string, string> = {
  header: 'headers',
  action: 'actions',
  content: 'includeTags',
  drop: 'excludeTags',
  insecure: 'skipTlsVerification',
};

/** Headers that say how a page travels, and not which page it is. */
const TRANSPORT_HEADER = /^(?:accept-encoding|connection)$/i;

function renderMode(options: ScrapeOptions, canRender: boolean): Settings['render'] {
  const needsBrowser =
    (wantsScreenshot(options) && 'screenshot') ||
    (options.actions.length > 0 && 'actions') ||
    (options.waitFor > 0 && 'waitFor');
  if (!needsBrowser) return !options.fastMode && canRender ? 'auto' : 'never';
  if (canRender) return 'always';
  throw new UsageError('no_browser', 'This needs a browser, and the server has none.', needsBrowser);
}

/** With no fleet, the server runs its jobs itself. */
async function jobsCanRender(context: Context): Promise<boolean> {
  return (await hasBrowser(context)) || (context.scraperRenders === true && !(await hasScheduler(context)));
}

/** `urls` are the seeds, as `parseSeeds` gives them. `canRender` is by default whether a fetcher can. */
export async function settingsOf(
  context: Context,
  options: ScrapeOptions,
  urls: string[],
  canRender?: boolean,
): Promise<Partial<Settings>> {
  const { includeTags, excludeTags, onlyMainContent, headers, waitFor, actions, formats } = options;
  try {
    const settings = parseSettings({
      documents: true,
      accept: ['text/*', 'application/xhtml+xml', 'application/xml', 'application/json'],
      render: renderMode(options, canRender ?? (await jobsCanRender(context))),
      screenshots: wantsScreenshot(options),
      screenshotArea: formats.some(({ fullPage }) => fullPage) ? 'page' : 'viewport',
      action: [...(waitFor > 0 ? [`wait:${waitFor}ms`] : []), ...actions.map(actionSetting)],
      timeout: `${options.timeout}ms`,
      content: includeTags.join(', ') || (onlyMainContent ? null : 'body'),
      drop: excludeTags,
      header: Object.entries(headers).flatMap(([name, value]) =>
        TRANSPORT_HEADER.test(name) ? [] : `${name}: ${value}`,
      ),
      insecure: options.skipTlsVerification ? [...new Set(urls.map((url) => hostOf(seedUrlOf(url))))] : [],
    });
    await checkSettings(context.access, settings);
    return settings;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.code, error.message, OPTION_NAMES[error.field ?? ''] ?? error.field);
  }
}
