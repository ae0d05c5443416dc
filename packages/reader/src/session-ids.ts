import type { ParsedPage } from '@crawlfleet/model';
import { requestTagOf, sessionIdRemover, withoutRequestTag } from '@crawlfleet/url';

/** Takes session IDs out of the URLs that a page names. */
export function dropSessionIds(page: ParsedPage, pageUrl: string): void {
  const bare = sessionIdRemover(page.links, pageUrl);
  // A page that redirects to itself with an ID insists on one.
  const kept = page.redirect && bare(page.redirect.url) === pageUrl ? page.redirect.url : null;
  const remove = (url: string): string => (url === kept ? url : bare(withoutRequestTag(url)) + requestTagOf(url));
  page.redirect &&= { ...page.redirect, url: remove(page.redirect.url) };
  const removeAll = (urls: string[]): string[] =>
    urls.some((url) => remove(url) !== url) ? [...new Set(urls.map(remove))] : urls;
  page.links = removeAll(page.links);
  page.assets = removeAll(page.assets);
  page.feeds = removeAll(page.feeds);
  page.sitemaps = removeAll(page.sitemaps);
  page.canonical &&= remove(page.canonical);
  page.linkHints &&= new Map(Array.from(page.linkHints, ([url, hint]) => [remove(url), hint]));
  if (page.requests) page.requests = new Map(Array.from(page.requests, ([url, request]) => [remove(url), request]));
}
