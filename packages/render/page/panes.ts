// A pane is what scrolls up and down: the document, or an element of it.

/** Lower than this, it is a field or a label rather than a list. */
const MIN_HEIGHT = 50;

export const documentPane = (): Element => document.scrollingElement ?? document.documentElement;

export const endOf = (pane: Element): number => pane.scrollHeight - pane.clientHeight;

export function isInnerPane(element: Element, style = getComputedStyle(element)): boolean {
  if (!/auto|scroll/.test(style.overflowY) || element.matches('html, pre, code, textarea, select')) return false;
  // The body's overflow is the window's, unless the root has one of its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflowY === 'visible') return false;
  return element.clientHeight >= MIN_HEIGHT && endOf(element) > 1;
}

/** The document comes last, since it moves to bring the others into view. */
export function panesAmong(elements: Element[]): Element[] {
  const inner = elements
    .filter((element) => element.firstElementChild !== null || element.shadowRoot)
    .filter((element) => isInnerPane(element));
  return endOf(documentPane()) > 1 ? [...inner, documentPane()] : inner;
}

export function scrollPane(pane: Element, top: number): void {
  if (pane !== documentPane()) pane.scrollIntoView({ block: 'end', behavior: 'instant' });
  pane.scrollTo({ top, behavior: 'instant' });
}
