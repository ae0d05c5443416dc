import type { Browser } from './browser.ts';
import type { RenderJob } from './job.ts';
import { Tab } from './tab.ts';

/** A busy tab's process seldom collects its past pages, and grows by about 1 MB with each. */
const PAGES_PER_TAB = 40;
/** Each is a process of about 50 MB. */
const IDLE_TABS_PER_PAGE = 3;

interface PooledTab {
  tab: Tab;
  context: string;
  pages: number;
}

/** The tabs of one browser. A tab stays with the crawl and site that it was opened for. */
export class TabPool {
  readonly browser: Browser;
  readonly #maxIdle: number;
  /** The longest unused comes first. */
  readonly #idle: PooledTab[] = [];

  constructor(browser: Browser, concurrency: number) {
    this.browser = browser;
    this.#maxIdle = IDLE_TABS_PER_PAGE * concurrency;
  }

  async use<Result>(job: RenderJob, work: (tab: Tab) => Promise<Result>): Promise<Result> {
    // A hidden tab never answers a request for a screenshot.
    const hidden = !job.screenshot;
    const context = `${job.context} ${hidden}`;
    const index = this.#idle.findLastIndex((each) => each.context === context && each.tab.isAlive);
    const pooled =
      index < 0
        ? { tab: await Tab.open(this.browser, { hidden }), context, pages: 0 }
        : this.#idle.splice(index, 1)[0]!;
    const { tab } = pooled;
    try {
      const result = await work(tab);
      if (++pooled.pages < PAGES_PER_TAB) await tab.clear();
      else tab.close();
      if (tab.isAlive) this.#idle.push(pooled);
      if (this.#idle.length > this.#maxIdle) this.#idle.shift()!.tab.close();
      return result;
    } catch (error) {
      tab.close();
      throw error;
    }
  }
}
