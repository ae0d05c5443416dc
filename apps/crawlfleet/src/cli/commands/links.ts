import { queryLinks, type LinkFilter } from '@crawlfleet/client';
import { parseListingOptions, type ListingInput } from '@crawlfleet/export';
import { LINK_COLUMNS } from '@crawlfleet/model';
import { maskTypedUrl } from '@crawlfleet/url';
import { commandFor, withCrawl, type GlobalFlags } from '../connection.ts';
import { printListing } from '../listing.ts';
import { showStatusLine, warn } from '../terminal.ts';

function onIndexing(share: number | null): void {
  showStatusLine(share === null ? '' : `Indexing links: ${Math.floor(100 * share)}%`);
}

export function links(name: string, flags: GlobalFlags & LinkFilter & ListingInput): Promise<void> {
  const options = parseListingOptions(flags, LINK_COLUMNS, 'table');
  return withCrawl(flags, name, async (context, crawl) => {
    const query = await queryLinks(context, crawl, flags);
    const count = await printListing(options, (onNote) => query.read({ ...options, onNote, onIndexing }));
    if (count > 0 || options.format !== 'table') return;
    const typed = flags.from ?? flags.to;
    warn('There are no such links.');
    if (typed !== undefined) {
      warn(`To learn what happened to the URL: ${commandFor(flags, 'why', crawl.name, maskTypedUrl(typed))}`);
    }
  });
}
