// Sitemaps that nothing names are looked for in the usual places. Such a guess has no referrer.
import type { Outcome } from '@crawlfleet/model';
import { resolveUrl, rootOf } from '@crawlfleet/url';
import type { KnownUrl, Page } from './page.ts';

const ABSENT = new Set([400, 401, 403, 404, 410]);

const isGuess = ({ kind, referrerId }: KnownUrl): boolean => kind === 'sitemap' && referrerId === null;

/** `/sitemap.xml` with an origin's first page, and `sitemap.xml` in a seed's folder. */
export function guessSitemaps(url: KnownUrl, outcome: Outcome, page: Page | null): string[] {
  const places = outcome.state !== 'reparse' && outcome.sitemaps ? ['/sitemap.xml'] : [];
  // `/docs/intro` may be a file or a folder.
  if (url.depth === 0 && page?.status && !page.location) {
    places.push('sitemap.xml', `/.${rootOf(outcome.url).folder}sitemap.xml`);
  }
  return places.map((place) => resolveUrl(place, new URL(outcome.url))).filter((guess) => typeof guess === 'string');
}

/** A wrong guess is no failure. One that was there before has gone, like any page. */
export function isWrongGuess(url: KnownUrl, { state, status }: Page): boolean {
  return isGuess(url) && state === 'failed' && ABSENT.has(status ?? 0) && url.page?.state !== 'done';
}

/** A guess that is sent on to HTTPS or `www.` is still a guess. */
export const staysGuess = (url: KnownUrl, location: string): boolean => isGuess(url) && /sitemap/i.test(location);
