import { counted, CrawlfleetError, formatCount, type ClickCount } from '@crawlfleet/model';
import { MAX_CLICKS, MAX_SCROLLED_LENGTH } from './limits.ts';
import type { Notes } from './notes.ts';
import type { PageReader } from './page-reader.ts';

const OUT_OF_TIME = `the page's time (--timeout) was up`;

export const badSelector = (selector: string | null): CrawlfleetError =>
  new CrawlfleetError('bad_selector', `The browser does not take ${selector} as a selector.`);

/** One page's clicks, within their limits. page/clicker.ts chooses the elements. */
export class Clicks {
  /** For each selector. */
  readonly counts: ClickCount[];
  /** Where clicks would have taken the browser. */
  readonly targets = new Set<string>();
  readonly #reader: PageReader;
  readonly #notes: Notes;
  #total = 0;
  /** The last that was clicked, until nothing is left to click. */
  #current: ClickCount | undefined;
  #isOver = false;

  constructor(selectors: string[], reader: PageReader, notes: Notes) {
    this.counts = [...new Set(selectors)].map((selector) => ({ selector, clicks: 0 }));
    this.#reader = reader;
    this.#notes = notes;
  }

  get hasBegun(): boolean {
    return this.#total > 0;
  }

  /** False if there is nothing to click. */
  async next({ onlyBanners = false, isOutOfTime = false } = {}): Promise<boolean> {
    if (this.counts.length === 0 || this.#isOver) return false;
    const selectors = this.counts.map(({ selector }) => selector);
    const next = await this.#reader.chooseClick(selectors, onlyBanners);
    if (next?.isInvalid) throw badSelector(next.selector);
    this.#current = this.counts.find(({ selector }) => selector === next?.selector);
    if (!next || !this.#current) return false;
    if (isOutOfTime) this.#stop(OUT_OF_TIME);
    else if (this.#total >= MAX_CLICKS) this.#stop(`a page gets at most ${MAX_CLICKS}`);
    else if (next.length > MAX_SCROLLED_LENGTH)
      this.#stop(`the page passed ${formatCount(MAX_SCROLLED_LENGTH)} characters`);
    if (this.#isOver) return false;
    this.#total++;
    this.#current.clicks++;
    await this.#reader.click();
    return true;
  }

  /** Between two clicks. One click alone may have been the last, as on a banner. */
  runOutOfTime(): void {
    if ((this.#current?.clicks ?? 0) > 1) this.#stop(OUT_OF_TIME);
  }

  /** Notes it, if that leaves a list unfinished. */
  #stop(reason: string): void {
    if (this.#current && !this.#isOver) {
      const { selector, clicks } = this.#current;
      this.#notes.addLimit(
        `Clicking ${selector} had not come to an end after ${counted(clicks, 'click')}, but ${reason}.`,
      );
    }
    this.#isOver = true;
  }
}
