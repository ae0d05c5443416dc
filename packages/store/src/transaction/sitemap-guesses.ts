// Sitemaps that nothing names are looked for in the usual places. Such a guess has no referrer.
import { KINDS, type Settings } from '@crawlfleet/model';
import { resolveUrl, rootOf } from '@crawlfleet/url';
import type { Discovery } from './discoveries.ts';
import type { PageRecord } from './page-record.ts';
import type { KnownUrl, Step } from './page-steps.ts';

const ABSENT = new Set([400, 401, 403, 404, 410]);

/** Those of robots.txt, `/sitemap.xml` with an origin's first page, and `sitemap.xml` in a seed's folder. */
export function sitemapsBeside({ url, outcome, page, found }: Step, settings: Settings): Discovery[] {
  if (!settings.sitemaps || !KINDS[outcome.kind].isDocument) return [];
  const { sitemaps: named, cash = 0 } = outcome;
  const places = named ? ['/sitemap.xml'] : [];
  // `/docs/intro` may be a file or a folder.
  if (url.depth === 0 && page.status && !page.location) {
    places.push('sitemap.xml', `/.${rootOf(outcome.url).folder}sitemap.xml`);
  }
  const guesses = places
    .map((place) => resolveUrl(place, new URL(outcome.url)))
    .filter((guess) => typeof guess === 'string');
  const linked = guesses.filter((guess) => found?.some(({ urls }) => urls.includes(guess)));
  const beside = { kind: 'sitemap', depth: url.depth, hops: 0, cash } as const;
  // Of two discoveries at one depth, the first gives the referrer.
  return [
    { ...beside, urls: [...(named ?? []), ...linked], referrerId: url.id },
    { ...beside, urls: guesses, referrerId: null },
  ];
}

/** A wrong guess is no failure. One that was there before has gone, like any page. */
export function skipIfWrongGuess(page: PageRecord, { isGuess, page: before }: KnownUrl): void {
  if (!isGuess || page.state !== 'failed' || !ABSENT.has(page.status ?? 0) || before?.state === 'done') return;
  Object.assign(page, { state: 'skipped', code: null, sentence: null });
}

/** A guess that is sent on to HTTPS or `www.` is still a guess. */
export const staysGuess = ({ isGuess }: KnownUrl, location: string): boolean => isGuess && /sitemap/i.test(location);
