import type { Capture } from '@crawlfleet/core/capture';
import { CrawlfleetError, UsageError } from '@crawlfleet/core/errors';
import type { Row } from '@crawlfleet/core/rows';
import { parseSeed } from '@crawlfleet/core/url';
import type { Crawl } from '@crawlfleet/store/crawls';
import { linksById, rowByUrl } from '@crawlfleet/store/rows';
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
  if (typeof url !== 'string') throw new UsageError(url.code, url.sentence, 'url');
  const stored = await rowByUrl(database, crawl.id, url);
  if (!stored) throw new CrawlfleetError('no_such_page', 'This crawl has no row for that URL; `why` tells the reason.');
  const { urlId, row, place } = stored;
  const [links, capture] = await Promise.all([linksById(database, crawl.id, [urlId]), place && archives.read(place)]);
  return { urlId, row, links: links.get(urlId) ?? [], capture };
}

/** Cookies that a site set are credentials too. */
export function shownHeaders({ headers }: Capture): [string, string][] {
  return headers.map(([name, value]) => [name, /^set-cookie$/i.test(name) ? value.replace(/=[^;]*/, '=***') : value]);
}
