// A crawl keeps every URL that it has ever seen. The site is what its links still lead to.
import type { Source } from '@crawlfleet/export';
import { IdSet, linkListsById, type LinkList } from '@crawlfleet/queries';
import { replacementOf } from './chains.ts';
import { factsOf, inBatches, select } from './select.ts';

const LISTS_AT_ONCE = 1000;

export interface Site {
  seeds: IdSet;
  topSitemaps: IdSet;
  /** All that those lead to, and they themselves. */
  urls: IdSet;
}

export async function* listsOf({ database, crawl }: Source, ids: IdSet): AsyncIterable<LinkList[]> {
  for (const batch of inBatches(ids, LISTS_AT_ONCE)) yield* linkListsById(database, crawl.id, batch);
}

/** `visit` is given the links of each of the site's URLs, once. */
export async function walkSite(source: Source, visit?: (list: LinkList) => void): Promise<Site> {
  const { database, crawl, signal } = source;
  const [seeds, topSitemaps] = [await select(source, 'seeds'), await select(source, 'topSitemaps')];
  const replacements = await findReplacements(source);
  const urls = new IdSet();
  const unread = new IdSet();
  function reach(id: number): void {
    if (urls.has(id)) return;
    urls.add(id);
    unread.add(id);
    const replacement = replacements.get(id);
    if (replacement !== undefined) reach(replacement);
  }

  for (const starts of [seeds, topSitemaps]) for (const id of starts) reach(id);
  const followed = new IdSet();
  for (let ahead = 1; unread.size > 0;) {
    const ids = unread.takeLowest(LISTS_AT_ONCE).filter((id) => !followed.has(id));
    // A chain of pages would take a query for each. Ids follow the order of discovery, so spare room goes to the next ones.
    if (unread.size === 0)
      for (; ids.length < LISTS_AT_ONCE && ahead <= crawl.lastUrlId; ahead++) if (!urls.has(ahead)) ids.push(ahead);
    ids.sort((one, other) => one - other);
    for await (const lists of linkListsById(database, crawl.id, ids)) {
      signal?.throwIfAborted();
      for (const list of lists) {
        if (!urls.has(list.urlId)) continue;
        followed.add(list.urlId);
        for (const id of list.links) reach(id);
        visit?.(list);
      }
    }
  }
  return { seeds, topSitemaps, urls };
}

async function findReplacements(source: Source): Promise<Map<number, number | undefined>> {
  const replacements = new Map<number, number | undefined>();
  for await (const urls of factsOf(source, await select(source, 'stripped'))) {
    for (const url of urls) replacements.set(url.id, await replacementOf(source, url));
  }
  return replacements;
}
