import type { ParsedPage } from '@crawlfleet/model';
import type { Body } from './body.ts';
import { MAX_LINKS } from './links.ts';
import { referencesOf } from './references/documents.ts';
import { isEmbed, resolveReferences } from './references/resolve.ts';

/** Adds what a page, stylesheet, SVG image or manifest embeds. A robots `nofollow` is about links, and does not apply. */
export function withAssets(page: ParsedPage, body: Body, stripParam: string[]): ParsedPage {
  const { capture } = body;
  const documents = referencesOf(body, false).map((document) => ({
    ...document,
    references: document.references.filter(isEmbed),
  }));
  const { resolved, refused } = resolveReferences(documents, capture, stripParam);
  const assets = [...new Set(resolved.map(({ url }) => url))].filter((url) => url !== capture.url);
  const overLimit = assets.splice(MAX_LINKS).length;
  return { ...page, assets, refusedLinks: page.refusedLinks + refused + overLimit };
}
