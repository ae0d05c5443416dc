import type { Capture, ParsedPage } from '@crawlfleet/model';
import { isListing, type Body, type ReadSettings } from '@crawlfleet/reader';

/** What sends its visitor on, or is a bot challenge, is dealt with as it is without a browser. */
export function needsBrowser(page: ParsedPage, body: Body, settings: ReadSettings): boolean {
  const { render } = settings;
  if (render === 'never' || (render === 'auto' && !page.needsJavaScript) || body.capture.dom !== undefined)
    return false;
  if (page.redirect || page.challenge || page.reloads) return false;
  return page.charset !== null && !isListing(body, 'page', settings);
}

/** Adds what the page's time in a browser has shown. */
export function applyRendering(page: ParsedPage, capture: Capture, navigatedTo: string | undefined): void {
  page.rendered = capture.dom !== undefined;
  if (page.rendered || navigatedTo !== undefined) page.needsJavaScript = false;
  if (navigatedTo === undefined || page.nofollow) return;
  page.redirect = { url: navigatedTo, by: 'script' };
  if (!page.links.includes(navigatedTo)) page.links.push(navigatedTo);
}
