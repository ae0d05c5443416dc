// The part of `--action` that needs the DOM. src/actions.ts has the order and the waiting.
import { allElements } from './markup.ts';
import { clickOn } from './mouse.ts';
import { documentPane, panesAmong } from './panes.ts';
import type { Acted } from './watcher.ts';

function visibleMatches(selector: string): Element[] {
  const roots = [document, ...allElements().flatMap(({ shadowRoot }) => shadowRoot ?? [])];
  return roots
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => element.checkVisibility({ visibilityProperty: true }));
}

/** Clicks the first `limit` matches. */
export function clickMatches(selector: string, limit: number): Acted {
  const matches = visibleMatches(selector).filter((element) => !element.matches(':disabled'));
  for (const element of matches.slice(0, limit)) {
    // A script's click moves no focus, and `write` needs it.
    if (element instanceof HTMLElement) element.focus({ preventScroll: true });
    const link = element.closest<HTMLAnchorElement>('a[href][target=_blank]');
    if (clickOn(element) && link) return { matches: matches.length, opens: link.href };
  }
  return { matches: matches.length };
}

/** By one screen. Without a selector it is the document, or else the largest pane, as in an app. */
export function scrollScreen(direction: 1 | -1, selector: string | null): Acted {
  const byArea = (pane: Element): number => pane.clientWidth * pane.clientHeight;
  const panes = panesAmong(allElements()).toSorted((a, b) => byArea(b) - byArea(a));
  const [match] = selector ? visibleMatches(selector) : [panes[0] ?? documentPane()];
  if (!match) return { matches: 0 };
  // An element that does not scroll is moved by what it lies in.
  const around = panes.filter((each) => each.contains(match));
  const pane = around.find((each) => around.every((other) => other.contains(each))) ?? documentPane();
  if (pane !== documentPane()) pane.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  pane.scrollBy({ top: direction * pane.clientHeight, behavior: 'instant' });
  return { matches: 1 };
}

export function hasFocusedField(): boolean {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element?.matches(':read-write') ?? false;
}
