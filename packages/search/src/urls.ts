import { legacyCharsetOf, readableUrl, type PageWithUrl } from '@crawlfleet/url';

export type { PageWithUrl };

/** A page's URL for people to read. Escapes that are not UTF-8 are read in the page's charset. */
export function readablePageUrl(page: PageWithUrl): string {
  return readableUrl(page.url, page.url.includes('%') ? legacyCharsetOf(page) : undefined);
}

/** What is searched of a readable URL: no scheme. Remaining escapes separate words, but for C++ and C#. */
export function searchableUrl(readable: string): string {
  return readable
    .replace(/^https?:\/\//, '')
    .replace(/%2B|%23/g, decodeURIComponent)
    .replace(/%[\dA-F]{2}/g, ' ');
}

/** A pasted URL comes without its page's charset, so that reading must find the page too. */
export const searchablePageUrl = (page: PageWithUrl): string =>
  Array.from(new Set([readablePageUrl(page), readableUrl(page.url)]), searchableUrl).join(' ');
