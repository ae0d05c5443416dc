// Updates a page without moving what the user points at, or undoing what they typed.
import { Idiomorph } from 'idiomorph';

const keyOf = (row: Element): string => row.id || (row.firstElementChild?.textContent ?? '');

/** Gives the fresh rows the order of those shown. A row that is gone stays, greyed, and new ones come last. */
function keepOrder(shown: Element, fresh: Element): void {
  const unplaced = [...fresh.children];
  const rows = [...shown.children].map((row) => {
    const at = unplaced.findIndex((each) => keyOf(each) === keyOf(row));
    if (at !== -1) return unplaced.splice(at, 1);
    const gone = row.cloneNode(true) as Element;
    gone.classList.add('muted');
    return [gone];
  });
  fresh.replaceChildren(...rows.flat(), ...unplaced);
}

function holdRows(region: Element, replacement: Element): void {
  const labelOf = (body: Element): string | null | undefined =>
    body.closest('[aria-label]')?.getAttribute('aria-label');
  for (const shown of region.querySelectorAll('tbody:hover, tbody:focus-within')) {
    const fresh = [...replacement.querySelectorAll('tbody')].find((body) => labelOf(body) === labelOf(shown));
    if (fresh) keepOrder(shown, fresh);
  }
}

/** Scrolls by as much as the change moves the row, link or control under the pointer. */
export function keepingPlace(change: () => unknown): void {
  const anchor = document.querySelector('main :is(tr, a, button, label):hover');
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const { style } = document.body;
  change();
  style.paddingTop = style.minHeight = '';
  if (!anchor?.isConnected) return;
  const moved = anchor.getBoundingClientRect().top - top;
  const target = window.scrollY + moved;
  // A page cannot scroll past its ends, so it gets room there until the pointer leaves.
  if (target < 0) style.paddingTop = `${-target}px`;
  else style.minHeight = `${target + document.documentElement.clientHeight}px`;
  window.scrollTo(window.scrollX, target);
}

const callbacks = {
  // Bars are sorted by size and have no rows to hold, so they wait while one of their links is pointed at.
  beforeNodeMorphed: (node: Node): boolean =>
    !(node instanceof Element && node.matches('form[data-edited], .bars:has(a:hover)')),
  beforeAttributeUpdated: (name: string): boolean => name !== 'open',
};

/** What a button would post. */
function requestOf(button: Element | null): string {
  if (!(button instanceof HTMLButtonElement) || !button.form) return '';
  const hidden = [...button.form.querySelectorAll<HTMLInputElement>('input[type=hidden]')];
  return JSON.stringify([button.form.getAttribute('action'), ...hidden.map(({ name, value }) => [name, value])]);
}

/** An update may turn Pause into Recrawl. The focus was for the one, so the other must not inherit it. */
function keepingIntent(change: () => void): void {
  const button = document.querySelector<HTMLElement>('button:focus');
  const request = requestOf(button);
  change();
  if (requestOf(button) !== request) button?.blur();
}

export function updateRegions(fresh: Document): void {
  keepingPlace(() => {
    for (const region of document.querySelectorAll('[data-live]')) {
      const replacement = fresh.getElementById(region.id);
      if (!replacement) continue;
      holdRows(region, replacement);
      keepingIntent(() => void Idiomorph.morph(region, replacement, { callbacks }));
    }
  });
}
