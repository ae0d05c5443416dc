import { CrawlfleetError, UsageError, type Capture, type Row } from '@crawlfleet/model';
import { linksById, rowByUrl, type Crawl } from '@crawlfleet/store';
import { parseSeed } from '@crawlfleet/url';
import type { Context } from './context.ts';

export interface PageDetail {
  urlId: number;
  row: Row;
  links: string[];
  /** Null when no bytes are stored. */
  capture: Capture | null;
}

export async function pageDetail({ database, archives }: Context, crawl: Crawl, typed: string): Promise<PageDetail> {
  const url = parseSeed(typed, { stripParam: crawl.settings.stripParam });
  if (typeof url !== 'string') throw new UsageError(url.code, url.message, 'url');
  const stored = await rowByUrl(database, crawl.id, url);
  if (!stored) throw new CrawlfleetError('no_such_page', 'This crawl has no row for that URL; `why` tells the reason.');
  const { urlId, row, record } = stored;
  const [links, capture] = await Promise.all([linksById(database, crawl.id, [urlId]), record && archives.read(record)]);
  return { urlId, row, links: links.get(urlId) ?? [], capture };
}

/** Cookies that a site set are credentials too. */
export function shownHeaders({ headers }: Capture): [string, string][] {
  return headers.map(([name, value]) => [name, /^set-cookie$/i.test(name) ? value.replace(/=[^;]*/, '=***') : value]);
}
