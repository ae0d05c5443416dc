// Finds URL patterns that keep yielding the same few pages. A false alarm loses data, so any doubt counts as a new page.
import { LRUCache } from 'lru-cache';
import type { Capture, ParsedPage } from '@crawlfleet/model';
import { catchAllPattern, hostOf, urlPattern } from '@crawlfleet/url';
import { FilteredLists } from './traps/filtered-lists.ts';
import { PageSample, type SampleSettings } from './traps/page-sample.ts';
import { Trial } from './traps/trial.ts';
import { linksIntoItself } from './traps/url-clues.ts';

/** Pages of a pattern that are only counted. */
const UNSAMPLED_PAGES = 2;
/** A healthy pattern is left alone until it has tripled, or grown by this many pages. */
const MAX_REST = 2000;
const MAX_PATTERNS = 20_000;
const MAX_TRIAL_BYTES = 16 * 2 ** 20;

export interface Trap {
  pattern: string;
  host: string;
  /** Pages of the pattern that this watcher saw. */
  pages: number;
}

/** A page that is near-identical to earlier ones of its pattern. */
export interface Duplicate {
  pattern: string;
  /** Set for the one page that shows the pattern to be a trap. */
  trap: Trap | null;
}

export class TrapWatch {
  readonly lists = new FilteredLists();
  readonly #patterns = new LRUCache<string, { pages: number; restsUntil: number; isTrap: boolean }>({
    maxSize: MAX_PATTERNS,
    sizeCalculation: () => 1,
  });
  readonly #trials = new LRUCache<string, Trial>({ maxSize: MAX_TRIAL_BYTES });

  /** Takes each HTML page of a crawl. It goes on comparing a trap's pages, since real ones may share its pattern. */
  observe(capture: Capture, page: Pick<ParsedPage, 'title' | 'links'>, settings: SampleSettings): Duplicate | null {
    const isNested = linksIntoItself(capture.url, page.links);
    const pattern = isNested ? catchAllPattern(capture.url) : urlPattern(capture.url);
    let count = this.#patterns.get(pattern);
    if (!count) this.#patterns.set(pattern, (count = { pages: 0, restsUntil: UNSAMPLED_PAGES, isTrap: false }));
    if (++count.pages <= count.restsUntil) return null;

    const trial = this.#trials.get(pattern) ?? new Trial();
    const { status, isDuplicate } = trial.judge(new PageSample(capture, page.title, settings, isNested));
    // The cache weighs an entry only when it is added.
    this.#trials.delete(pattern);
    this.#trials.set(pattern, trial, { size: trial.bytes });
    if (status === 'healthy' && !count.isTrap && !isNested) {
      count.restsUntil = count.pages + Math.min(2 * count.pages, MAX_REST);
    }
    if (!isDuplicate) return null;
    if (status !== 'trap' || count.isTrap) return { pattern, trap: null };
    count.isTrap = true;
    return { pattern, trap: { pattern, host: hostOf(capture.url), pages: count.pages } };
  }
}
