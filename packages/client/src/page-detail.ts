import { isUtf8 } from 'node:buffer';
import type { Crawl } from '@crawlfleet/database';
import { downloadNameOf, markdownOf } from '@crawlfleet/export';
import { maxSizeOf, CrawlfleetError, formatDuration, maskHeaders, type Capture, type Row } from '@crawlfleet/model';
import { linksById, rowByUrl, type StoredRow } from '@crawlfleet/queries';
import { contentOf } from '@crawlfleet/reader';
import { legacyCharsetOf, readableUrl } from '@crawlfleet/url';
import type { Context } from './context.ts';
import { parseUrl } from './typed-url.ts';

export interface PageDetail {
  urlId: number;
  row: Row;
  links: string[];
  /** Null when no bytes are stored. */
  capture: Capture | null;
}

async function storedPage({ database }: Context, crawl: Crawl, typed: string): Promise<StoredRow> {
  const stored = await rowByUrl(database, crawl.id, parseUrl(typed, crawl.settings));
  if (stored) return stored;
  throw new CrawlfleetError('no_such_page', 'This crawl has no row for that URL; `why` tells the reason.');
}

export async function pageDetail(context: Context, crawl: Crawl, typed: string): Promise<PageDetail> {
  const { database, archives } = context;
  const { urlId, row, record } = await storedPage(context, crawl, typed);
  const [links, capture] = await Promise.all([linksById(database, crawl.id, [urlId]), record && archives.read(record)]);
  return { urlId, row, links: links.get(urlId) ?? [], capture };
}

/** Throws `no_bytes`, with the cause, if none are stored. */
export async function pageCapture(
  context: Context,
  crawl: Crawl,
  typed: string,
): Promise<StoredRow & { capture: Capture }> {
  const stored = await storedPage(context, crawl, typed);
  const capture = stored.record && (await context.archives.read(stored.record));
  if (capture) return { ...stored, capture };
  throw new CrawlfleetError('no_bytes', `No bytes of this page are stored. ${causeOfNoBytes(crawl, stored)}`);
}

function causeOfNoBytes({ settings: { keepBytes } }: Crawl, { row, record }: StoredRow): string {
  if (record) return 'The archive no longer has their segment, so something else has removed it.';
  if (row.state === 'queued') return 'It is still queued.';
  if (row.status === null) return 'No answer came.';
  if (row.kind === 'external') return 'A link that leaves the scope is only checked.';
  if (row.state === 'skipped') return 'Its body was not downloaded.';
  if (row.state !== 'done') return `The body of its ${row.status} answer was not kept.`;
  if (keepBytes === null) return 'They were dropped under an earlier --keep-bytes.';
  return `--keep-bytes drops them ${keepBytes === 0 ? 'once they are parsed' : `after ${formatDuration(keepBytes)}`}.`;
}

/** A page's stored body, without its content coding. */
export async function pageBytes(
  context: Context,
  crawl: Crawl,
  typed: string,
): Promise<{ fileName: string; bytes: Uint8Array }> {
  const { urlId, row, capture } = await pageCapture(context, crawl, typed);
  const { bytes } = contentOf(capture, Math.max(maxSizeOf(crawl.settings, capture), capture.body.length));
  return { fileName: `${crawl.name}-${downloadNameOf(urlId, row)}`, bytes };
}

/** A page's content as `export --with markdown` gives it. */
export async function pageMarkdown(
  context: Context,
  crawl: Crawl,
  typed: string,
): Promise<{ url: string; readableUrl: string; markdown: string | null; contentNote: string | null }> {
  const { row, capture } = await pageCapture(context, crawl, typed);
  const content = await markdownOf(capture, row.url, crawl.settings);
  return { url: row.url, readableUrl: readableUrl(row.url, legacyCharsetOf(row)), ...content };
}

/** Secrets are masked. A value is read as UTF-8 if it can be, and else as Latin-1. */
export function shownHeaders({ headers }: Capture): [string, string][] {
  return maskHeaders(headers).map(([name, sent]) => {
    const bytes = Buffer.from(sent, 'latin1');
    return [name, isUtf8(bytes) ? bytes.toString() : sent];
  });
}
