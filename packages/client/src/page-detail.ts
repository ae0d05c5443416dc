import { CrawlfleetError, type Capture, type Row } from '@crawlfleet/model';
import { contentOf } from '@crawlfleet/reader';
import { linksById, rowByUrl, type Crawl } from '@crawlfleet/store';
import type { Context } from './context.ts';
import { parseUrl } from './typed-url.ts';

export interface PageDetail {
  urlId: number;
  row: Row;
  links: string[];
  /** Null when no bytes are stored. */
  capture: Capture | null;
}

export async function pageDetail({ database, archives }: Context, crawl: Crawl, typed: string): Promise<PageDetail> {
  const url = parseUrl(typed, crawl.settings);
  const stored = await rowByUrl(database, crawl.id, url);
  if (!stored) throw new CrawlfleetError('no_such_page', 'This crawl has no row for that URL; `why` tells the reason.');
  const { urlId, row, record } = stored;
  const [links, capture] = await Promise.all([linksById(database, crawl.id, [urlId]), record && archives.read(record)]);
  return { urlId, row, links: links.get(urlId) ?? [], capture };
}

/** A page's stored body, without its content coding. */
export async function pageBytes(
  context: Context,
  crawl: Crawl,
  typed: string,
): Promise<{ urlId: number; bytes: Uint8Array }> {
  const { urlId, capture } = await pageDetail(context, crawl, typed);
  if (!capture) throw new CrawlfleetError('no_bytes', 'No bytes of this page are stored.');
  return { urlId, bytes: contentOf(capture, Math.max(crawl.settings.maxSize, capture.body.length)).bytes };
}

/** Cookies that a site set are credentials too. */
export function shownHeaders({ headers }: Capture): [string, string][] {
  return headers.map(([name, value]) => [name, /^set-cookie$/i.test(name) ? value.replace(/=[^;]*/, '=***') : value]);
}
