// The lists of a crawl's items, screenshots and documents.
import type { Crawl } from '@crawlfleet/database';
import { itemsOfRow, screenshotOf } from '@crawlfleet/export';
import { CrawlfleetError, UsageError, type Json, type Rendering, type Row } from '@crawlfleet/model';
import {
  countResults,
  listResults,
  renderingById,
  type Holding,
  type ListPage,
  type StoredRow,
} from '@crawlfleet/queries';
import type { Context } from './context.ts';
import { pageCapture } from './page-detail.ts';

export interface ResultQuery {
  /** The `next` of the page before. */
  after?: string;
  limit: number;
  /** Also counts the whole list. */
  count?: boolean;
}

/** A line of `export --items`. */
export type Item = Record<string, Json> & { url: string };

export interface RenderedPage extends Pick<Row, 'url' | 'title' | 'fetchedAt'> {
  hasScreenshot: boolean;
  /** What the screenshot lacks, or why there is none. */
  notes: string[];
  clicks: NonNullable<Rendering['clicks']>;
}

/** A cursor is a URL's id. If a list ended among the next row's items, it also says how many of those it gave. */
function parseCursor(text: string | undefined): { after: number; given: number } {
  const [, after, given = 0] = /^(\d{1,15})(?:~(\d{1,9}))?$/.exec(text || '0') ?? [];
  if (after === undefined) throw new UsageError('bad_cursor', 'This is not the `next` of an earlier page.', 'after');
  return { after: Number(after), given: Number(given) };
}

async function findResults({ database }: Context, crawl: Crawl, holding: Holding, query: ResultQuery) {
  const [{ rows, next }, count] = await Promise.all([
    listResults(database, crawl, holding, { after: parseCursor(query.after).after, limit: query.limit }),
    query.count ? countResults(database, crawl, holding) : undefined,
  ]);
  return { rows, rest: { next: next === null ? null : String(next), ...count } };
}

export async function crawlItems(context: Context, crawl: Crawl, query: ResultQuery): Promise<ListPage<Item, string>> {
  const { limit } = query;
  const { after, given } = parseCursor(query.after);
  const holding = crawl.settings.plugin === null ? 'recordsOrFields' : 'records';
  const { rows, rest } = await findResults(context, crawl, holding, query);
  const results: Item[] = [];
  for await (const stored of rows) {
    const start = stored.urlId === after + 1 ? given : 0;
    const items = (await itemsOfRow({ ...context, crawl }, stored)) as Item[];
    const end = start + limit - results.length;
    results.push(...items.slice(start, end));
    if (end < items.length) return { results, ...rest, next: `${stored.urlId - 1}~${end}` };
  }
  return { results, ...rest };
}

async function listOf<Entry>(
  context: Context,
  crawl: Crawl,
  holding: Holding,
  query: ResultQuery,
  entryOf: (stored: StoredRow) => Promise<Entry> | Entry,
): Promise<ListPage<Entry, string>> {
  const { rows, rest } = await findResults(context, crawl, holding, query);
  const results: Entry[] = [];
  for await (const stored of rows) results.push(await entryOf(stored));
  return { results, ...rest };
}

/** Those that were read, and those that were skipped for want of `documents`. */
export function crawlDocuments(context: Context, crawl: Crawl, query: ResultQuery): Promise<ListPage<Row, string>> {
  return listOf(context, crawl, 'documents', query, ({ row }) => row);
}

/** Looks only at a crawl's first URLs, so that a live page can ask. Null if it has more, and those had no document. */
export async function hasDocuments({ database }: Context, crawl: Crawl): Promise<boolean | null> {
  const { rows, next } = await listResults(database, crawl, 'documents', { after: 0, limit: 1, searchMs: 0 });
  for await (const _ of rows) return true;
  return next === null ? false : null;
}

/** Each rendered page. Only its stored bytes tell whether it has a screenshot, so this reads them. */
export function crawlScreenshots(
  context: Context,
  crawl: Crawl,
  query: ResultQuery,
): Promise<ListPage<RenderedPage, string>> {
  return listOf(context, crawl, 'rendered', query, async ({ urlId, row: { url, title, fetchedAt }, record }) => {
    const [capture, { clicks = [], screenshotNotes = [] }] = await Promise.all([
      record && context.archives.read(record),
      renderingById(context.database, crawl.id, urlId),
    ]);
    const hasScreenshot = screenshotOf(capture) !== undefined;
    const cause = capture ? 'It was rendered without a screenshot.' : 'Its bytes are no longer stored.';
    const isExplained = hasScreenshot || (capture && screenshotNotes.length > 0);
    return { url, title, fetchedAt, hasScreenshot, notes: isExplained ? screenshotNotes : [cause], clicks };
  });
}

/** A JPEG. */
export async function pageScreenshot(context: Context, crawl: Crawl, typed: string): Promise<Uint8Array> {
  const picture = screenshotOf((await pageCapture(context, crawl, typed)).capture);
  if (picture) return picture;
  throw new CrawlfleetError('not_found', 'This page has no screenshot. A recrawl with `--screenshots` takes one.');
}
