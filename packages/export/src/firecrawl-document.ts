// A page as Firecrawl's clients read it.
import {
  headerValues,
  mediaTypeOf,
  SCREENSHOT_TYPE,
  type Capture,
  type Metadata,
  type Problem,
  type Row,
  type Settings,
} from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { contentsOf } from './content.ts';
import { screenshotOf } from './screenshots.ts';

export interface DocumentOptions {
  formats: { type: 'markdown' | 'html' | 'rawHtml' | 'links' | 'screenshot' }[];
  blockAds?: boolean;
}

const wants = ({ formats }: DocumentOptions, wanted: string): boolean => formats.some(({ type }) => type === wanted);

export interface Page {
  row: Row;
  /** Null if no response is at hand. */
  capture: Capture | null;
  links: string[];
  /** What it may lack, and why. */
  notes?: Problem[];
  /** The URL that was asked for, if it is not the row's. */
  sourceUrl?: string;
}

export interface FirecrawlDocument {
  markdown?: string;
  html?: string;
  rawHtml?: string;
  links?: string[];
  screenshot?: string;
  metadata: Record<string, string | string[] | number | undefined>;
  warning?: string;
}

/** Firecrawl's fields, by the Open Graph property that fills each. */
const OPEN_GRAPH_FIELDS = {
  'og:title': 'ogTitle',
  'og:description': 'ogDescription',
  'og:url': 'ogUrl',
  'og:image': 'ogImage',
  'og:audio': 'ogAudio',
  'og:video': 'ogVideo',
  'og:determiner': 'ogDeterminer',
  'og:locale': 'ogLocale',
  'og:site_name': 'ogSiteName',
  'article:modified_time': 'modifiedTime',
  'article:section': 'articleSection',
  'article:tag': 'articleTag',
};

function metadataOf({ row, capture, sourceUrl }: Page, declared?: Metadata): FirecrawlDocument['metadata'] {
  const openGraph = declared?.openGraph ?? {};
  return {
    ...Object.fromEntries(Object.entries(openGraph).map(([key, all]) => [key, all.length === 1 ? all[0] : all])),
    ...Object.fromEntries(Object.entries(OPEN_GRAPH_FIELDS).map(([key, field]) => [field, openGraph[key]?.[0]])),
    ogLocaleAlternate: openGraph['og:locale:alternate'],
    title: row.title ?? undefined,
    description: row.description ?? undefined,
    language: row.lang ?? undefined,
    author: declared?.author ?? undefined,
    publishedTime: declared?.published ?? undefined,
    sourceURL: sourceUrl ?? row.url,
    url: row.url,
    statusCode: row.status ?? undefined,
    contentType: (capture && headerValues(capture.headers, 'content-type').at(-1)) ?? row.contentType ?? undefined,
    error: row.error ?? undefined,
  };
}

function screenshotUrlOf(capture: Capture | null): string | undefined {
  const picture = screenshotOf(capture);
  return picture && `data:${SCREENSHOT_TYPE};base64,${Buffer.from(picture).toString('base64')}`;
}

/** Firecrawl gives JSON as a block of code, which is how plain text is read. */
function readable(capture: Capture): Capture {
  if (mediaTypeOf(capture.headers).essence !== 'application/json') return capture;
  return { ...capture, headers: [...capture.headers, ['content-type', 'text/plain; charset=utf-8']] };
}

/** `settings` are those that the page was fetched with. */
export async function documentOf(
  page: Page,
  options: DocumentOptions,
  settings: Settings,
  signal?: AbortSignal,
): Promise<FirecrawlDocument> {
  const { row, capture, links, notes = [] } = page;
  const forms = (['markdown', 'html'] as const).filter((form) => wants(options, form));
  const [content] = capture
    ? await contentsOf([readable(capture)], { forms, hasMetadata: true }, settings, signal)
    : [];
  const body = capture && wants(options, 'rawHtml') ? new Body(capture, settings) : undefined;
  const formats = {
    markdown: content?.markdown,
    html: content?.html,
    rawHtml: body?.format === 'pdf' || body?.format === 'office' ? undefined : body?.text,
    links,
    screenshot: wants(options, 'screenshot') ? screenshotUrlOf(capture) : undefined,
  };
  const warnings = [
    content?.note?.code !== 'no_metadata' && content?.note?.message.replace(/^--content\b/, 'includeTags'),
    ...notes.map(({ message }) => message),
    row.truncated && 'A limit cut this page short.',
    options.blockAds && row.rendered && 'The browser does not block ads.',
    ...options.formats.map(({ type }) => formats[type] === undefined && `This page has no ${type}.`),
  ];
  return {
    ...Object.fromEntries(options.formats.map(({ type }) => [type, formats[type]])),
    metadata: metadataOf(page, content?.metadata),
    warning: [...new Set(warnings)].filter(Boolean).join(' ') || undefined,
  };
}
