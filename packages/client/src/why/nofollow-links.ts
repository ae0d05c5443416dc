// A crawl does not store the links of a page that says nofollow, so they are looked for in the page's bytes.
import type { Crawl } from '@crawlfleet/database';
import { CrawlfleetError } from '@crawlfleet/model';
import { firstNofollowPages } from '@crawlfleet/queries';
import { readLinks } from '@crawlfleet/reader';
import type { Context } from '../context.ts';

const MAX_PAGES = 100;
const MAX_BYTES = 10_000_000;

export interface NofollowSearch {
  /** A page that says nofollow and links to the URL. */
  page?: string;
  /** How many such pages prove to have no link to it. */
  cleared: number;
}

export async function searchNofollowPages(context: Context, crawl: Crawl, url: string): Promise<NofollowSearch> {
  let [cleared, bytes] = [0, 0];
  for (const { url: page, record } of await firstNofollowPages(context.database, crawl.id, MAX_PAGES)) {
    if (!record) continue;
    const capture = await context.archives.read(record).catch((error: unknown) => {
      // The answer then counts it among the pages that were not read.
      if (error instanceof CrawlfleetError) return null;
      throw error;
    });
    if (!capture) continue;
    const links = readLinks(capture, crawl.settings);
    if (links.some((link) => link.url === url && link.kind !== 'asset')) return { page, cleared };
    cleared++;
    bytes += capture.body.length;
    if (bytes > MAX_BYTES) break;
  }
  return { cleared };
}
