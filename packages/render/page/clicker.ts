import { allElements, parentOf } from './markup.ts';
import { clickOn } from './mouse.ts';
import { panesAmong } from './panes.ts';
import { htmlOf, type Snapshot } from './snapshot.ts';
import { mergeSteps, partsOf, rebase, type Step } from './steps.ts';
import type { NextClick } from './watcher.ts';

/** Those that are disabled, and those that a click would fold up again. */
const NOT_TO_CLICK = ':disabled, [aria-disabled=true], .disabled, [aria-expanded=true], details[open] > summary';

interface Click {
  selector: string;
  element: Element;
  /** The banner that it lies in, if any, and the wrappers that hold nothing else. */
  banners: Node[];
  /** How many elements the selector could have been clicked on. */
  matches: number;
}

/** Chooses what to click next, and keeps what the page showed at each step. */
export class Clicker {
  /** The texts and URLs of all steps. */
  readonly #seen = new Set<string>();
  /** By URL, for what a dismissed banner or a stopped navigation linked to. */
  readonly #links = new Map<string, string>();
  readonly #spent = new WeakSet<Element>();
  /** Clicks since the last that brought something new. A button that is drawn anew each time is not in `#spent`. */
  readonly #misses = new Map<string, number>();
  #steps: { all: Step; base: string } | undefined;
  #hasMoved = false;
  #next: Click | undefined;
  #last: Click | undefined;

  /** The first selector that has an element to click. `look` gives the page as it is now. */
  choose(selectors: string[], onlyBanners: boolean, look: () => Snapshot): NextClick | null {
    const invalid = selectors.find((selector) => !isSelector(selector));
    if (invalid !== undefined) return { selector: invalid, isInvalid: true, length: 0 };
    const hasClicked = this.#last !== undefined;
    if (hasClicked) this.#record(look());
    const roots = [document, ...allElements().flatMap(({ shadowRoot }) => shadowRoot ?? [])];
    for (const selector of selectors) {
      const matches = roots.flatMap((root) => [...root.querySelectorAll(selector)]).filter(isClickable);
      const element = matches.find((each) => !this.#spent.has(each));
      if (!element || (this.#misses.get(selector) ?? 0) >= matches.length) continue;
      const banners = bannersOf(element);
      if (onlyBanners && banners.length === 0) continue;
      if (!hasClicked) this.#record(look());
      this.#next = { selector, element, banners, matches: matches.length };
      return { selector, length: this.#steps!.all.length };
    }
    return null;
  }

  /** Clicks what was chosen. */
  click(): void {
    clickOn((this.#last = this.#next!).element);
  }

  /** The document with the rows of all steps, and a link to each of `targets`. Null if nothing was clicked. */
  html(look: () => Snapshot, targets: string[]): string | null {
    if (!this.#steps) return null;
    this.#record(look());
    for (const url of targets) if (!this.#links.has(url)) this.#links.set(url, '');
    const links = Array.from(this.#links, ([href, rel]) => {
      return Object.assign(document.createElement('a'), { href, hidden: true }, rel && { rel }).outerHTML;
    });
    const { all, base } = this.#steps;
    const withLinks = (child: Step): Step => {
      if (child.node === document.body) return { ...child, end: links.join('') + child.end };
      if (!isHead(child) || !this.#hasMoved) return child;
      const { outerHTML } = Object.assign(document.createElement('base'), { href: base.split('#')[0] });
      return { ...child, start: child.start.replace(/>/, (end) => end + outerHTML) };
    };
    return htmlOf({ ...all, children: all.children.map(withLinks) });
  }

  #record(now: Step): void {
    const [last, before, base, { size }] = [this.#last, this.#steps, document.baseURI, this.#seen];
    this.#last = undefined;
    partsOf(now, this.#seen);
    // What was in the DOM but hidden is new too, once it shows.
    for (const line of document.body?.innerText.split('\n') ?? []) this.#seen.add(`\n${line}`);
    if (last && this.#seen.size > size) this.#misses.clear();
    else if (last) {
      this.#spent.add(last.element);
      const isGone = !last.element.isConnected && document.querySelectorAll(last.selector).length < last.matches;
      if (!isGone) this.#misses.set(last.selector, (this.#misses.get(last.selector) ?? 0) + 1);
    }
    if (!before) return void (this.#steps = { all: now, base });
    const older = before.base === base ? before.all : rebase(before.all, before.base, base);
    const all = mergeSteps(older, now, (step) => this.#dismisses(step, last));
    // The title and canonical link of another URL are not this page's.
    const head = before.base !== base || this.#hasMoved ? older.children.find(isHead) : undefined;
    this.#hasMoved ||= before.base !== base;
    this.#steps = {
      all: { ...all, children: all.children.map((child) => (head && isHead(child) ? head : child)) },
      base,
    };
  }

  /** A button goes with its click, and so does its banner. Their links stay. */
  #dismisses(step: Step, last: Click | undefined): boolean {
    if (!last) return false;
    if (step.node !== last.element && !last.banners.includes(step.node)) return false;
    const keepLinks = ({ node, children }: Step): void => {
      if (node instanceof HTMLAnchorElement && /^https?:/.test(node.href)) this.#links.set(node.href, node.rel);
      children.forEach(keepLinks);
    };
    keepLinks(step);
    return true;
  }
}

const isHead = ({ node }: Step): boolean => node.nodeName === 'HEAD';

function isSelector(selector: string): boolean {
  try {
    return document.documentElement.matches(selector) || true;
  } catch {
    return false;
  }
}

function isClickable(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) && !element.matches(NOT_TO_CLICK);
}

function bannersOf(element: Element): Node[] {
  const path = [];
  for (let node: Node | null = element; node && node !== document.body; node = parentOf(node)) path.push(node);
  const banner = path.find(isBanner);
  if (!banner) return [];
  return path.slice(path.indexOf(banner)).filter((node) => node.textContent?.trim() === banner.textContent?.trim());
}

/** It lies over the page, and is not the frame of an app that scrolls within it. */
function isBanner(node: Node): boolean {
  if (!(node instanceof Element) || getComputedStyle(node).position !== 'fixed') return false;
  return !panesAmong([node, ...node.querySelectorAll('*')]).some((pane) => node.contains(pane));
}
