// Runs in an isolated world, where the page's scripts have replaced nothing.
import { currentHtml } from './markup.ts';
import { Scroller } from './scroller.ts';

export const scroller = new Scroller();

/** After `pushState`, relative links lead elsewhere than a reader who knows only the page's URL would think. */
function pinBase(url: string): void {
  const withoutHash = (each: string) => each.split('#')[0]!;
  if (withoutHash(location.href) === withoutHash(url) || document.querySelector('base[href]')) return;
  document.head?.prepend(Object.assign(document.createElement('base'), { href: withoutHash(location.href) }));
}

/** Null if it is longer than `maxLength`. */
export function serialize(url: string, maxLength: number): string | null {
  if (!location.protocol.startsWith('http')) throw new Error(`It went to ${location.href.slice(0, 100)}`);
  pinBase(url);
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const html = doctype + (scroller.html() ?? currentHtml());
  return html.length > maxLength ? null : html;
}
