import { LRUCache } from 'lru-cache';
import { hostOf, reorderedPattern } from '@crawlfleet/url';

const MAX_LISTS = 50_000;
const MAX_SITES = 1000;
/** Fewer are no trouble to fetch. */
const COPIES_FOR_TRAP = 16;

export interface Copy {
  pattern: string;
  /** Set if it shows its site to be a trap. */
  trap: { pattern: string; host: string; pages: number } | null;
}

/**
 * Knows a list that has been read under another order of its filters. The first one's links are followed, so a copy's
 * need not be. One serves all of a process's threads, each of which would otherwise take a copy for the first.
 */
export class ReorderedLists {
  readonly #firstUrls = new LRUCache<string, number>({ maxSize: MAX_LISTS, sizeCalculation: () => 1 });
  readonly #copies = new LRUCache<string, number>({ maxSize: MAX_SITES, sizeCalculation: () => 1 });

  /** `listKey` is the same for all copies of a list. */
  observe(crawlId: number, { urlId, url }: { urlId: number; url: string }, listKey: string): Copy | null {
    const first = this.#firstUrls.get(`${crawlId} ${listKey}`);
    if (first === undefined) this.#firstUrls.set(`${crawlId} ${listKey}`, urlId);
    if (first === undefined || first === urlId) return null;
    const pattern = reorderedPattern(url);
    const pages = (this.#copies.get(`${crawlId} ${pattern}`) ?? 0) + 1;
    this.#copies.set(`${crawlId} ${pattern}`, pages);
    // Again and again, since a reading may be thrown away before it is recorded.
    return { pattern, trap: pages % COPIES_FOR_TRAP === 0 ? { pattern, host: hostOf(url), pages } : null };
  }
}
