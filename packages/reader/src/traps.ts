// Finds URL patterns that keep yielding the same few pages. A false alarm loses data, so any doubt counts as a new page.
import { LRUCache } from 'lru-cache';
import type { Capture } from '@crawlfleet/model';
import { hostOf, urlPattern } from '@crawlfleet/url';
import { PageSample, type SampleSettings } from './traps/page-sample.ts';
import { Trial } from './traps/trial.ts';

/** Pages of a pattern that are only counted. */
const SUSPICIOUS_SIZE = 16;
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

export class TrapWatch {
  readonly #patterns = new LRUCache<string, { pages: number; restsUntil: number }>({
    maxSize: MAX_PATTERNS,
    sizeCalculation: () => 1,
  });
  readonly #trials = new LRUCache<string, Trial>({ maxSize: MAX_TRIAL_BYTES });

  /** Takes each HTML page of a crawl, and reports each trap once. */
  observe(capture: Capture, title: string | null, settings: SampleSettings): Trap | null {
    const pattern = urlPattern(capture.url);
    let count = this.#patterns.get(pattern);
    if (!count) this.#patterns.set(pattern, (count = { pages: 0, restsUntil: SUSPICIOUS_SIZE }));
    if (++count.pages <= count.restsUntil) return null;

    const trial = this.#trials.get(pattern) ?? new Trial();
    const status = trial.judge(new PageSample(capture, title, settings));
    // The cache weighs an entry only when it is added.
    this.#trials.delete(pattern);
    if (status === 'trap') {
      count.restsUntil = Infinity;
      return { pattern, host: hostOf(capture.url), pages: count.pages };
    }
    this.#trials.set(pattern, trial, { size: trial.bytes });
    if (status === 'healthy') count.restsUntil = count.pages + Math.min(2 * count.pages, MAX_REST);
    return null;
  }
}
