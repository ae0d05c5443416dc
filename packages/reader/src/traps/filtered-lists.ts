// A list's filters are a set, but many sites name them in the order of clicking: eight make 109,601 URLs of 256 lists.
// Elsewhere order matters, as for a route's stops, and no URL tells which is which. So the pages are compared.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Capture, ParsedPage } from '@crawlfleet/model';
import { originOf } from '@crawlfleet/url';
import { hashOf } from './fingerprint.ts';
import { PageSample, type SampleSettings } from './page-sample.ts';
import { echoOf } from './url-clues.ts';

const MAX_URLS = 10_000;
const MAX_ORIGINS = 1000;
/** After two URLs of a site that differ only in their order, this many of its pages get a key. */
const PAGES_WATCHED = 1000;
/** Links to other pages that make a page a list. */
const MIN_ITEMS = 2;

/** Whatever parts them: `f[0]=a&f[1]=b`, `x=a&y=b`, `a,b`, `a+b` or `/a/b`. */
const sortedWordsOf = (url: string): string[] => [originOf(url), ...sorted(echoOf(url))];

const sorted = (text: string): string[] => (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).sort();

export class FilteredLists {
  /** Hashes, which only decide whether to look closer: of a URL, by that of its sorted words. */
  readonly #urls = new LRUCache<number, number>({ maxSize: MAX_URLS, sizeCalculation: () => 1 });
  readonly #pagesLeft = new LRUCache<string, number>({ maxSize: MAX_ORIGINS, sizeCalculation: () => 1 });

  /** What the same list has under any order of its URL. Undefined unless its site reorders URLs, and it leads to longer ones. */
  keyOf(capture: Capture, page: Pick<ParsedPage, 'title' | 'links'>, settings: SampleSettings): string | undefined {
    const own = sortedWordsOf(capture.url);
    if (!this.#isWatched(capture.url, own)) return undefined;
    const ownWords = new Set(own);
    const [wider, narrower, items]: [string[], string[], string[]] = [[], [], []];
    for (const words of page.links.map(sortedWordsOf)) {
      const addsFilter = words.length > own.length && own.every((word) => words.includes(word));
      const dropsFilter = words.every((word) => ownWords.has(word));
      (addsFilter ? narrower : dropsFilter ? wider : items).push(words.join());
    }
    if (narrower.length === 0) return undefined;
    const content = new PageSample(capture, page.title, settings, false).content();
    if (content === null) return undefined;
    // A list may print its filters in the URL's order. Its items then show whether that order matters.
    const text = items.length >= MIN_ITEMS ? sorted(content.text) : content.text;
    const filters = [...new Set([...wider, ...narrower])].sort();
    const parts = [own, page.title, text, items, filters, content.media];
    return hash('sha1', JSON.stringify(parts), 'base64');
  }

  #isWatched(url: string, words: string[]): boolean {
    const [origin, key, spelling] = [originOf(url), hashOf(words.join()), hashOf(url)];
    const isReordered = (this.#urls.get(key) ?? spelling) !== spelling;
    this.#urls.set(key, spelling);
    const left = isReordered ? PAGES_WATCHED : (this.#pagesLeft.get(origin) ?? 0);
    if (left > 0) this.#pagesLeft.set(origin, left - 1);
    return left > 0;
  }
}
