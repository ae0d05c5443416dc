import type { Crawl } from '@crawlfleet/database';
import { CrawlfleetError, LINK_COLUMNS, type Link } from '@crawlfleet/model';
import type { Context } from './context.ts';
import { queryLinks, type LinkFilter } from './links.ts';

export interface SomeLinks {
  links: Link[];
  hasMore: boolean;
}

/** The first links to or from a URL, or null if they would have to wait for the crawl's index to be built. */
export async function firstLinks(
  context: Context,
  crawl: Crawl,
  filter: LinkFilter,
  limit: number,
): Promise<SomeLinks | null> {
  // Bytes only give a link its text, so the links are still known when the archive is away.
  const read: Context['archives']['read'] = (record) =>
    context.archives.read(record).catch((error: unknown) => {
      if (error instanceof CrawlfleetError) return null;
      throw error;
    });
  const query = await queryLinks({ ...context, archives: { ...context.archives, read } }, crawl, filter);
  if (query.buildsIndex) return null;
  const links: Link[] = [];
  for await (const batch of query.read({ columns: [...LINK_COLUMNS] })) {
    links.push(...batch.slice(0, limit + 1));
    if (links.length > limit) break;
  }
  return { links: links.slice(0, limit), hasMore: links.length > limit };
}
