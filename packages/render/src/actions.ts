import { CrawlfleetError, formatAction, KEY_CODES, maskAction, sleep, type Action } from '@crawlfleet/model';
import { badSelector } from './clicks.ts';
import { MAX_CLICKS, MAX_ELEMENT_WAIT_MS, MAX_SETTLING_MS } from './limits.ts';
import type { Notes } from './notes.ts';
import type { PageReader } from './page-reader.ts';
import { MOMENT_MS } from './readiness.ts';
import type { Tab } from './tab.ts';
import type { Traffic } from './traffic.ts';
import { WATCHER, type Acted, type PageState } from '../page/watcher.ts';

const OUT_OF_TIME = `the page's time (--timeout) was up`;
const KEY_TEXTS: Record<string, string> = { Enter: '\r', Space: ' ' };

interface Page {
  tab: Tab;
  reader: PageReader;
  traffic: Traffic;
  notes: Notes;
  signal: AbortSignal;
}

/** One page's actions, each done once and in order. The first that fails ends the rendering. */
export class Actions {
  readonly #actions: readonly Action[];
  readonly #page: Page;
  #deadline = 0;
  #current = 0;
  /** The last that clicked or typed. */
  #lastInput: number | undefined;

  constructor(actions: readonly Action[], page: Page) {
    this.#actions = actions;
    this.#page = page;
  }

  /** Whether they say how far to scroll, so that nothing else may. */
  get scrolls(): boolean {
    return this.#actions.some(({ type }) => type === 'scroll-down' || type === 'scroll-up');
  }

  /** Whether a navigation would be their doing. */
  get hasGivenInput(): boolean {
    return this.#lastInput !== undefined;
  }

  /** The browser shows only the page that was fetched, so the actions cannot go on elsewhere. */
  failureToLeave(url: string): CrawlfleetError {
    return this.#failure(`it leads to ${url.slice(0, 300)}, and actions cannot load another page`, this.#lastInput);
  }

  async run(deadline: number): Promise<void> {
    if (this.#actions.length === 0) return;
    this.#deadline = deadline;
    await this.#until(async () => (await this.#look()).loaded);
    await this.#settle();
    for (const [index, action] of this.#actions.entries()) {
      this.#current = index;
      this.#needTime(0);
      await this.#do(action);
      if (action.type !== 'wait') await this.#settle();
    }
  }

  async #do(action: Action): Promise<void> {
    const { reader, notes } = this.#page;
    switch (action.type) {
      case 'wait':
        this.#needTime(action.milliseconds);
        return sleep(action.milliseconds, this.#page.signal);
      case 'wait-for':
        if (await this.#until(async () => (await this.#look(action.selector)).matches === true)) return;
        throw this.#failure(`nothing matched before ${OUT_OF_TIME}`);
      case 'click':
        if (await this.#onMatch(action.selector, () => this.#click(action.selector, 1))) return;
        throw this.#failure('nothing visible and enabled matches');
      case 'click-all': {
        await this.#look(action.selector);
        const { matches } = await this.#click(action.selector, MAX_CLICKS);
        if (matches > MAX_CLICKS) throw this.#failure(`more than ${MAX_CLICKS} elements match`);
        return matches > 0 ? undefined : notes.add(`${this.#name()} found nothing to click.`);
      }
      case 'scroll-down':
      case 'scroll-up': {
        const { type, selector = null } = action;
        if (await this.#onMatch(selector, () => reader.scrollScreen(type === 'scroll-down' ? 1 : -1, selector))) return;
        throw this.#failure('nothing visible matches');
      }
      case 'write':
        if (!(await reader.hasFocusedField())) throw this.#failure('no field has the focus, so click one first');
        for (const character of action.text) {
          await (character === '\n' ? this.#press('Enter') : this.#type({ key: character }, character));
        }
        return;
      case 'press':
        return this.#press(action.key);
    }
  }

  async #click(selector: string, limit: number): Promise<Acted> {
    this.#lastInput = this.#current;
    const acted = await this.#page.reader.clickMatches(selector, limit);
    if (acted.opens) throw this.failureToLeave(acted.opens);
    return acted;
  }

  #press(code: keyof typeof KEY_CODES): Promise<void> {
    const key = { key: code === 'Space' ? ' ' : code, code, windowsVirtualKeyCode: KEY_CODES[code] };
    return this.#type(key, KEY_TEXTS[code]);
  }

  async #type(key: { key: string }, text: string | undefined): Promise<void> {
    this.#needTime(0);
    this.#lastInput = this.#current;
    const { session } = this.#page.tab;
    await session.send('Input.dispatchKeyEvent', { type: 'keyDown', ...key, text });
    await session.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key });
  }

  /** Tries for a while, since the element may be still to come. */
  async #onMatch(selector: string | null, act: () => Promise<Acted>): Promise<boolean> {
    await this.#look(selector);
    return this.#until(async () => (await act()).matches > 0, MAX_ELEMENT_WAIT_MS);
  }

  /** Lets the page answer. One that is never still is not waited for long. */
  async #settle(): Promise<void> {
    const { traffic } = this.#page;
    let events = -1;
    await this.#until(async () => {
      const { busy, hasTimer } = await this.#look();
      const isQuiet = [...traffic.open].length === 0 && !traffic.isInTransit && events === traffic.events;
      events = traffic.events;
      return isQuiet && !busy && !hasTimer;
    }, MAX_SETTLING_MS);
  }

  async #until(isMet: () => Promise<boolean>, ms = Infinity): Promise<boolean> {
    const end = Math.min(this.#deadline, performance.now() + ms);
    while (!(await isMet())) {
      if (performance.now() >= end) return false;
      await sleep(MOMENT_MS, this.#page.signal);
    }
    return true;
  }

  async #look(selector: string | null = null): Promise<PageState> {
    this.#page.signal.throwIfAborted();
    const state = await this.#page.tab.evaluate<PageState>(`${WATCHER}.look(${JSON.stringify(selector)})`);
    if (state.matches === null) throw badSelector(selector);
    return state;
  }

  #needTime(ms: number): void {
    if (performance.now() + ms >= this.#deadline)
      throw this.#failure(`the page's time (--timeout) is too short for it`);
  }

  #name(index = this.#current): string {
    return `Action ${index + 1} (${maskAction(formatAction(this.#actions[index]!)).slice(0, 200)})`;
  }

  #failure(cause: string, index?: number): CrawlfleetError {
    return new CrawlfleetError('action_failed', `${this.#name(index)} failed: ${cause}.`);
  }
}
