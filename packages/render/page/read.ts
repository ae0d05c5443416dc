// Runs in an isolated world, where the page's scripts have replaced nothing.
import { Clicker } from './clicker.ts';
import { allElements, currentHtml } from './markup.ts';
import { documentPane, panesAmong } from './panes.ts';
import { Scroller } from './scroller.ts';
import { htmlOf, takeSnapshot } from './snapshot.ts';

export { clickMatches, hasFocusedField, scrollScreen } from './actor.ts';

const clicker = new Clicker();
let scroller = new Scroller();

const look = () => scroller.withRemoved() ?? takeSnapshot();

export const scroll = (ms: number) => scroller.scroll(ms);

export const chooseClick = (selectors: string[], onlyBanners: boolean) => clicker.choose(selectors, onlyBanners, look);

export function click(): void {
  scroller = scroller.next();
  clicker.click();
}

/** Gives the page's height, once it has been drawn there. */
export async function scrollToTop(): Promise<number> {
  for (const pane of panesAmong(allElements())) pane.scrollTo({ top: 0, behavior: 'instant' });
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return documentPane().scrollHeight;
}

/** After `pushState`, relative links lead elsewhere than a reader who knows only the page's URL would think. */
function pinBase(url: string): void {
  const withoutHash = (each: string) => each.split('#')[0]!;
  if (withoutHash(location.href) === withoutHash(url) || document.querySelector('base[href]')) return;
  document.head?.prepend(Object.assign(document.createElement('base'), { href: withoutHash(location.href) }));
}

/** Null if it is longer than `maxLength`. */
export function serialize(url: string, maxLength: number, clickTargets: string[]): string | null {
  if (!location.protocol.startsWith('http')) throw new Error(`It went to ${location.href.slice(0, 100)}`);
  pinBase(url);
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const scrolled = scroller.withRemoved();
  const html = doctype + (clicker.html(look, clickTargets) ?? (scrolled ? htmlOf(scrolled) : currentHtml()));
  return html.length > maxLength ? null : html;
}
