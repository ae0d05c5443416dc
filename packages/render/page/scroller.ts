import { allElements } from './markup.ts';
import { merge } from './merge.ts';
import { endOf, panesAmong, scrollPane } from './panes.ts';
import { Snapshots, type Snapshot } from './snapshot.ts';
import type { Scrolled } from './watcher.ts';

const MAX_SWEEP_STEPS = 100;
/** Of a pane's height. Steps overlap, so that some rows are in both snapshots. */
const WALK_STEP = 0.8;
/** A pane that loses this much of its height in one sweep holds a virtual list. Less may be a banner. */
const VIRTUAL_LOSS = 0.25;
const MAX_DRAWING_FRAMES = 5;
const MAX_IDLE_WAIT_MS = 100;

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
const idle = () => new Promise((resolve) => requestIdleCallback(resolve, { timeout: MAX_IDLE_WAIT_MS }));

/**
 * Scrolls each pane to its end, and keeps what that removes. A sweep goes there without a pause, which is all that most
 * pages need. A pane that loses rows on the way is taken back and walked: one step each time that the page is at rest.
 */
export class Scroller {
  readonly #snapshots = new Snapshots();
  /** Where each pane ended when it was last scrolled to its end. */
  readonly #ends = new Map<Element, number>();
  readonly #virtual = new Set<Element>();
  /** Unset until scrolling changes something, so that a page which it does not change pays for no snapshot. */
  #seen: Snapshot | undefined;
  /** The last sweep: what had been seen before it, where it found each pane, and what height each has lost since. */
  #sweep: { before: Snapshot | undefined; tops: Map<Element, number>; lost: Map<Element, number> } | undefined;
  #batches = 0;
  #sweptBefore: (pane: Element) => number = () => 0;

  /** Null if there is nowhere left to go. */
  async scroll(ms: number): Promise<Scrolled | null> {
    const deadline = performance.now() + ms;
    const panes = this.#findPanes();
    const { changes } = this.#snapshots;
    const length = this.#record()?.length ?? 0;
    const isStep = this.#startOver() || this.#rewind() || this.#walk(panes);
    if (!isStep && !(await this.#sweepGrown(panes, deadline))) return null;
    if (isStep || this.#snapshots.changes > changes) await this.#untilDrawn();
    return { hasDrawn: this.#snapshots.changes > changes, batches: this.#batches, length };
  }

  /** The document with all that scrolling removed from it. Null if that is nothing. */
  withRemoved(): Snapshot | null {
    const seen = this.#seen && this.#record();
    return seen?.hasRemoved ? seen : null;
  }

  /** Ends this one, and gives that for after a click. If the click only adds, what was swept is not swept again. */
  next(): Scroller {
    this.#snapshots.stop();
    const next = new Scroller();
    const links = Array.from(document.links, (link) => ({ link, href: link.href }));
    const isKept = ({ link, href }: (typeof links)[number]) => link.isConnected && link.href === href;
    const ends = new Map(this.#ends);
    // The button may be a link too.
    const hasGrown = () => links.length > 1 && links.filter(isKept).length >= links.length - 1;
    next.#sweptBefore = (pane) => (hasGrown() ? (ends.get(pane) ?? 0) : 0);
    return next;
  }

  #findPanes(): Element[] {
    const elements = allElements();
    const panes = panesAmong(elements);
    if (panes.length === 0) return panes;
    this.#snapshots.watch(document);
    for (const { shadowRoot } of elements) if (shadowRoot) this.#snapshots.watch(shadowRoot);
    return panes;
  }

  /** The first sweep may have removed rows that no snapshot has. */
  get #hasMissed(): boolean {
    return !this.#seen && this.#sweep !== undefined && this.#snapshots.hasReplaced;
  }

  #startOver(): boolean {
    if (!this.#hasMissed) return false;
    for (const pane of this.#ends.keys()) scrollPane(pane, 0);
    this.#ends.clear();
    this.#sweptBefore = () => 0;
    this.#sweep = undefined;
    return true;
  }

  #record(): Snapshot | undefined {
    if (this.#snapshots.changes === 0 || this.#hasMissed) return undefined;
    const [now, lost] = [this.#snapshots.take(), this.#sweep?.lost];
    this.#seen = merge(this.#seen ?? now, now, ({ pane, top, bottom }) => {
      lost?.set(pane, (lost.get(pane) ?? 0) + bottom - top);
    });
    if (this.#sweep) this.#sweep.before ??= this.#seen;
    return this.#seen;
  }

  #isLosingRows(pane: Element): boolean {
    return (this.#sweep?.lost.get(pane) ?? 0) >= VIRTUAL_LOSS * pane.clientHeight;
  }

  #rewind(): boolean {
    if (!this.#sweep || !this.#seen) return false;
    const losing = [...this.#sweep.tops].filter(([pane]) => this.#isLosingRows(pane));
    for (const [pane, top] of losing) {
      this.#seen = this.#sweep.before;
      this.#virtual.add(pane);
      scrollPane(pane, top);
    }
    this.#sweep = undefined;
    return losing.length > 0;
  }

  #walk(panes: Element[]): boolean {
    for (const pane of panes) {
      const from = pane.scrollTop;
      if (!this.#virtual.has(pane) || from >= endOf(pane) - 1) continue;
      scrollPane(pane, from + WALK_STEP * pane.clientHeight);
      if (pane.scrollTop <= from) continue;
      if (pane.scrollTop >= endOf(pane) - 1) this.#reachEnd(pane, endOf(pane));
      return true;
    }
    return false;
  }

  async #sweepGrown(panes: Element[], deadline: number): Promise<boolean> {
    const grown = panes.filter((pane) => !this.#virtual.has(pane) && endOf(pane) > (this.#ends.get(pane) ?? 0));
    if (grown.length === 0) return false;
    const tops = new Map(grown.map((pane) => [pane, this.#ends.has(pane) ? pane.scrollTop : 0]));
    this.#sweep = { before: this.#seen, tops, lost: new Map() };
    for (const pane of grown) {
      const end = endOf(pane);
      // A list grows above its footer, so its new end may lie before where the last sweep stopped.
      let top = Math.max(0, (this.#ends.get(pane) ?? this.#sweptBefore(pane)) - 3 * pane.clientHeight);
      // A screen a frame, so that what loads on coming into view does come into view.
      const step = Math.max(pane.clientHeight, (end - top) / MAX_SWEEP_STEPS);
      // Observers look after a frame's callbacks, so of two steps in one frame they would see only the second.
      await nextFrame();
      while (top < end && !this.#isLosingRows(pane) && !this.#hasMissed) {
        if (performance.now() > deadline) return true;
        const { changes } = this.#snapshots;
        scrollPane(pane, (top = Math.min(end, top + step)));
        await nextFrame();
        if (this.#snapshots.changes > changes) this.#record();
      }
      this.#reachEnd(pane, end);
    }
    return true;
  }

  #reachEnd(pane: Element, end: number): void {
    if (this.#ends.has(pane)) this.#batches++;
    this.#ends.set(pane, end);
  }

  async #untilDrawn(): Promise<void> {
    for (let frames = 0, changes = -1; frames < MAX_DRAWING_FRAMES && changes < this.#snapshots.changes; frames++) {
      ({ changes } = this.#snapshots);
      await nextFrame();
      await idle();
    }
  }
}
