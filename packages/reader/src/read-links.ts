import type { Capture, UrlKind } from '@crawlfleet/model';
import { strippedParams } from '@crawlfleet/url';
import { Body } from './body.ts';
import { isListing, readPage, type ReadSettings } from './read-page.ts';
import { referencesOf } from './references/documents.ts';
import { resolveReferences } from './references/resolve.ts';

export interface DescribedLink {
  /** In the normal form, as `readPage` gives it. */
  url: string;
  kind: UrlKind;
  /** In lower case. '' if there is none. */
  rel: string;
  /** What a visitor reads: an anchor's text, or else its image's `alt` or its label. An image's own is its `alt`. */
  text: string;
}

/**
 * Every link and embed of a page, stylesheet, SVG image, sitemap or feed, in the document's order and as often as it
 * stands there. Those in headers come last. Neither `--assets` nor a page's `nofollow` changes the answer.
 */
export function readLinks(capture: Capture, settings: ReadSettings, kind: UrlKind = 'page'): DescribedLink[] {
  const body = new Body(capture, settings);
  if (isListing(body, kind, settings)) {
    const { links, sitemaps } = readPage(body, kind, settings);
    const bare = (urls: string[], as: UrlKind): DescribedLink[] =>
      urls.map((url) => ({ url, kind: as, rel: '', text: '' }));
    return [...bare(links, 'page'), ...bare(sitemaps, 'sitemap')];
  }
  const documents = referencesOf(body, true);
  const { resolved } = resolveReferences(documents, capture, strippedParams(settings));
  return resolved.map((link) => ({ ...link, kind: link.kind === 'frame' ? 'page' : link.kind }));
}
