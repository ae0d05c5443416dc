import type { Change, Json, Outcome, PageVersion, ParsedPage, Problem, Rendering, UrlState } from '@crawlfleet/model';
import { toJson } from '../encode.ts';
import type { CrawlChanges } from './crawl-changes.ts';
import { recordedKind, type UnfollowedKind } from '../kinds.ts';

/** A row of `pages`, under its columns' names. */
export interface PageRecord {
  url_id: number;
  crawl_id: number;
  kind: UnfollowedKind | null;
  state: UrlState;
  attempts: number;
  code?: string | null;
  sentence?: string | null;
  change?: Change | null;
  /** Why `change` is `unreachable`. */
  revisit_problem?: Problem | null;
  fetched_at?: string | null;
  status?: number | null;
  content_type?: string | null;
  bytes?: number | null;
  location?: string | null;
  etag?: string | null;
  last_modified?: string | null;
  set_cookie: boolean;
  segment_id?: number | null;
  span_offset?: number | null;
  span_length?: number | null;
  title?: string | null;
  description?: string | null;
  charset?: string | null;
  charset_source?: string | null;
  canonical?: string | null;
  lang?: string | null;
  digest?: string | null;
  text_hash?: string | null;
  fields?: Record<string, string[]> | null;
  data?: Json;
  data_error?: string | null;
  read_with?: string | null;
  /** The URL pattern whose earlier pages it was near-identical to, when it was first read. */
  trap_pattern?: string | null;
  rendering?: Rendering | null;
  rendered: boolean;
  truncated: boolean;
  noindex: boolean;
  nofollow: boolean;
  needs_javascript: boolean;
  link_step: number;
  links: number[];
  /** How many of `links`, at its end, are embeds. */
  embeds: number;
}

/** The columns that a write names. Any other takes its default: `position`, and those that a later release adds. */
export const PAGE_COLUMNS = Object.keys({
  url_id: true,
  crawl_id: true,
  kind: true,
  state: true,
  attempts: true,
  code: true,
  sentence: true,
  change: true,
  revisit_problem: true,
  fetched_at: true,
  status: true,
  content_type: true,
  bytes: true,
  location: true,
  etag: true,
  last_modified: true,
  set_cookie: true,
  segment_id: true,
  span_offset: true,
  span_length: true,
  title: true,
  description: true,
  charset: true,
  charset_source: true,
  canonical: true,
  lang: true,
  digest: true,
  text_hash: true,
  fields: true,
  data: true,
  data_error: true,
  read_with: true,
  trap_pattern: true,
  rendering: true,
  rendered: true,
  truncated: true,
  noindex: true,
  nofollow: true,
  needs_javascript: true,
  link_step: true,
  links: true,
  embeds: true,
} satisfies Record<keyof PageRecord, true>) as (keyof PageRecord)[];

export function newPage(crawlId: number, segmentId: number | null, state: UrlState, outcome: Outcome): PageRecord {
  const { answer, problem, span } = outcome;
  return {
    url_id: outcome.urlId,
    crawl_id: crawlId,
    kind: recordedKind(outcome.kind),
    state,
    attempts: outcome.attempts,
    code: problem?.code,
    sentence: problem?.message,
    fetched_at: answer?.fetchedAt,
    status: answer?.status,
    content_type: answer?.contentType ?? undefined,
    bytes: answer?.bytes,
    location: answer?.location ?? outcome.location,
    etag: answer?.etag ?? undefined,
    last_modified: answer?.lastModified ?? undefined,
    set_cookie: answer?.setCookie ?? false,
    segment_id: span && segmentId,
    span_offset: span?.offset,
    span_length: span?.length,
    rendering: outcome.rendering,
    rendered: false,
    truncated: answer?.truncated ?? false,
    noindex: false,
    nofollow: false,
    needs_javascript: false,
    link_step: state === 'redirected' ? 0 : 1,
    links: [],
    embeds: 0,
  };
}

export function fillIn(page: PageRecord, parsed: ParsedPage, readWith: string | undefined): PageRecord {
  page.read_with = readWith;
  page.title = parsed.title;
  page.description = parsed.description ?? undefined;
  page.charset = parsed.charset;
  page.charset_source = parsed.charsetSource;
  page.canonical = parsed.canonical ?? undefined;
  page.lang = parsed.lang ?? undefined;
  page.digest = parsed.digest;
  page.text_hash = parsed.textHash;
  page.fields = parsed.fields ?? undefined;
  page.data = parsed.data;
  page.data_error = parsed.dataError;
  page.rendered = parsed.rendered ?? false;
  page.truncated = parsed.truncated;
  page.noindex = parsed.noindex;
  page.nofollow = parsed.nofollow;
  page.needs_javascript = parsed.needsJavaScript;
  page.link_step = parsed.isSitemapIndex ? 0 : 1;
  return page;
}

export function versionOf(page: PageRecord): PageVersion {
  const { state, status, digest, fields = null, data = null } = page;
  // As it is once stored, where some characters are replaced.
  const extracted = JSON.parse(toJson([fields, data])) as Json;
  return {
    state,
    status,
    digest,
    textHash: page.text_hash,
    extracted,
    readWith: page.read_with,
    rendered: page.rendered,
  };
}

/** Another way of reading that gives the same row makes no new version of it. */
export function isSamePage(one: PageRecord, other: PageRecord): boolean {
  return PAGE_COLUMNS.every(
    (column) => column === 'read_with' || toJson(one[column] ?? null) === toJson(other[column] ?? null),
  );
}

/** Adds a page to the counters, or with -1 takes it away. A URL without a page counts as queued. */
export function countPage(changes: CrawlChanges, page: PageRecord | null, delta: number): void {
  changes.count(page?.kind ?? 'state', page?.state ?? 'queued', delta);
  if (!page) return;
  changes.count('code', page.code ?? null, delta);
  if (page.kind) return;
  changes.count('charset', page.charset ?? null, delta);
  changes.count('change', page.change ?? null, delta);
  if (page.needs_javascript) changes.count('total', 'needsJavaScript', delta);
  if (page.rendered) changes.count('total', 'rendered', delta);
  if (page.rendering?.problem) changes.count('total', 'renderFailures', delta);
  if (page.data_error) changes.count('total', 'dataErrors', delta);
  if (page.state === 'skipped' && (page.status ?? 0) >= 400) changes.count('total', 'absentSitemaps', delta);
  if (page.nofollow) changes.count('total', 'nofollow', delta);
}
