import { MAX_DOM_LENGTH } from './limits.ts';
import { pageScript, type Tab } from './tab.ts';
import type { Acted, NextClick, Scrolled } from '../page/watcher.ts';

/** Calls page/read.ts, in an isolated world of the page that the tab shows. */
export class PageReader {
  readonly #tab: Tab;
  #world: number | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  /** Scrolls on, for `ms` at most. Null if there is nowhere left to go. */
  scroll(ms: number): Promise<Scrolled | null> {
    return this.#call(`reader.scroll(${ms})`);
  }

  chooseClick(selectors: string[], onlyBanners: boolean): Promise<NextClick | null> {
    return this.#call(`reader.chooseClick(${JSON.stringify(selectors)}, ${onlyBanners})`);
  }

  /** Clicks what `chooseClick` chose. */
  click(): Promise<void> {
    return this.#call('reader.click()');
  }

  clickMatches(selector: string, limit: number): Promise<Acted> {
    return this.#call(`reader.clickMatches(${JSON.stringify(selector)}, ${limit})`);
  }

  scrollScreen(direction: 1 | -1, selector: string | null): Promise<Acted> {
    return this.#call(`reader.scrollScreen(${direction}, ${JSON.stringify(selector)})`);
  }

  hasFocusedField(): Promise<boolean> {
    return this.#call('reader.hasFocusedField()');
  }

  /** How far down the document is scrolled. */
  scrollTop(): Promise<number> {
    return this.#call('scrollY');
  }

  /** Gives the page's height. */
  scrollToTop(): Promise<number> {
    return this.#call('reader.scrollToTop()');
  }

  /** Null if the DOM is too long. */
  serialize(url: string, clickTargets: string[]): Promise<string | null> {
    return this.#call(`reader.serialize(${JSON.stringify(url)}, ${MAX_DOM_LENGTH}, ${JSON.stringify(clickTargets)})`);
  }

  async #call<Value>(expression: string): Promise<Value> {
    const tab = this.#tab;
    if (this.#world !== undefined) return tab.evaluate(expression, this.#world);
    const world = await tab.session.send('Page.createIsolatedWorld', { frameId: tab.id, worldName: 'crawlfleet' });
    this.#world = world.executionContextId;
    return tab.evaluate(`${pageScript('read')};${expression}`, this.#world);
  }
}
