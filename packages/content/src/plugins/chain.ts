import type { Chain, ParsedPage } from '@crawlfleet/model';
import { shortHash } from '@crawlfleet/reader';
import { requestTagOf, urlPattern, withoutRequestTag } from '@crawlfleet/url';
import type { PageDocument } from '../document.ts';

/** Gives the requests that a hook added their place in a chain, by which an endless pager is known. */
export function extendChain({ body }: PageDocument, page: ParsedPage, before: Chain | undefined): ParsedPage {
  const added = [...(page.requests?.values() ?? [])].filter(({ chain }) => chain);
  if (added.length === 0) return page;
  // Past its end a pager still counts its pages, so words with digits and links to the pager itself are nothing new.
  const words = body.text.replace(/[\w=-]+/g, (word) => (/\d/.test(word) ? '' : word));
  const pager = urlPattern(body.capture.url);
  const isToPager = (url: string): boolean => urlPattern(withoutRequestTag(url)) === pager;
  // More POSTs than a previous and a next page are items, as where one endpoint serves everything.
  const hasItems = page.links.filter((url) => requestTagOf(url) && isToPager(url)).length > 2;
  const links = page.links.filter((url) => hasItems || !isToPager(url));
  const gist = shortHash(JSON.stringify([words, links, page.data]));
  const chain = { length: (before?.length ?? 0) + 1, gist, repeats: before?.gist === gist ? before.repeats + 1 : 0 };
  for (const request of added) request.chain = chain;
  return page;
}
