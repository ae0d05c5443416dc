import {
  recordedKind,
  type Appearance,
  type Change,
  type Fetched,
  type Json,
  type ParsedPage,
  type Rendering,
  type UnfollowedKind,
  type UrlKind,
  type UrlState,
} from '@crawlfleet/model';
import type { Depths } from './depths.ts';

/** What a crawl holds of a URL that has been settled: its row. */
export interface Page {
  urlId: number;
  kind: UnfollowedKind | null;
  state: UrlState;
  attempts: number;
  /** Why the last visit failed. A good row outlives that, so it may be `done` all the same. */
  code?: string | null;
  message?: string | null;
  change?: Change | null;
  fetchedAt?: string | null;
  status?: number | null;
  contentType?: string | null;
  bytes?: number | null;
  location?: string | null;
  etag?: string | null;
  lastModified?: string | null;
  setCookie: boolean;
  segmentId?: number | null;
  spanOffset?: number | null;
  spanLength?: number | null;
  title?: string | null;
  description?: string | null;
  charset?: string | null;
  charsetSource?: string | null;
  canonical?: string | null;
  lang?: string | null;
  digest?: string | null;
  textHash?: string | null;
  appearance?: Appearance | null;
  /** The good row that this redirect replaced in the current round. It may be a detour, after which the page returns. */
  replaced?: Page | null;
  fields?: Record<string, string[]> | null;
  data?: Json;
  dataError?: string | null;
  readWith?: string | null;
  /** The URL pattern whose earlier pages it was near-identical to, when it was first read. */
  trapPattern?: string | null;
  /** The pattern of the trap that kept it from being fetched. */
  blockingTrap?: string | null;
  rendering?: Rendering | null;
  /** As in `ParsedPage`. They are for reports, and null in a row that was read before they were kept. */
  refresh?: string | null;
  hasFragmentLinks?: boolean | null;
  hasUnrunScripts?: boolean | null;
  rendered: boolean;
  truncated: boolean;
  noindex: boolean;
  nofollow: boolean;
  needsJavascript: boolean;
  /** What a link from it adds to the depth: 0 from a redirect or a sitemap index, or else 1. */
  linkStep: number;
  links: number[];
  /** How many of `links`, at its end, are embeds. */
  embeds: number;
}

/** A URL's stored state before its result is recorded. */
export interface KnownUrl {
  id: number;
  host: string;
  kind: UrlKind;
  depth: number;
  depths: Depths | null;
  nesting: number | null;
  referrerId: number | null;
  /** The redirects or sitemap indexes in a row that led to it. */
  hops: number;
  /** Set while only near-identical pages link to it: their pattern. */
  viaTrap: string | null;
  page: Page | null;
}

export function newPage(state: UrlState, outcome: Fetched, segmentId: number | null): Page {
  const { answer, problem, span } = outcome;
  return {
    urlId: outcome.urlId,
    kind: recordedKind(outcome.kind),
    state,
    attempts: outcome.attempts,
    code: problem?.code,
    message: problem?.message,
    fetchedAt: answer?.fetchedAt,
    status: answer?.status,
    contentType: answer?.contentType ?? undefined,
    bytes: answer?.bytes,
    location: answer?.location ?? outcome.location,
    etag: answer?.etag ?? undefined,
    lastModified: answer?.lastModified ?? undefined,
    setCookie: answer?.setCookie ?? false,
    segmentId: span && segmentId,
    spanOffset: span?.offset,
    spanLength: span?.length,
    blockingTrap: outcome.trap,
    rendering: outcome.rendering,
    rendered: false,
    truncated: answer?.truncated ?? false,
    noindex: false,
    nofollow: false,
    needsJavascript: false,
    linkStep: state === 'redirected' ? 0 : 1,
    links: [],
    embeds: 0,
  };
}

export function fillIn(page: Page, parsed: ParsedPage, readWith: string | undefined): Page {
  page.readWith = readWith;
  page.title = parsed.title;
  page.description = parsed.description ?? undefined;
  page.charset = parsed.charset;
  page.charsetSource = parsed.charsetSource;
  page.canonical = parsed.canonical ?? undefined;
  page.lang = parsed.lang ?? undefined;
  page.digest = parsed.digest;
  page.textHash = parsed.textHash;
  page.appearance = undefined;
  page.fields = parsed.fields ?? undefined;
  page.data = parsed.data;
  page.dataError = parsed.dataError;
  page.rendered = parsed.rendered ?? false;
  page.truncated = parsed.truncated || isCutInRendering(page);
  page.noindex = parsed.noindex;
  page.nofollow = parsed.nofollow;
  page.needsJavascript = parsed.needsJavaScript;
  page.refresh = parsed.refresh;
  page.hasFragmentLinks = parsed.hasFragmentLinks ?? false;
  page.hasUnrunScripts = parsed.hasUnrunScripts;
  page.linkStep = parsed.isSitemapIndex ? 0 : 1;
  return page;
}

export function isCutInRendering({ rendered, rendering }: Pick<Page, 'rendered' | 'rendering'>): boolean {
  return rendered && rendering?.truncated === true;
}
