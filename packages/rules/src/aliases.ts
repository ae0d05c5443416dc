// An alias is a URL whose twin, the same path under `www.` or the other scheme, the crawl has already. It waits until
// nothing else is left to do. A few samples then show whether the two origins are one site.
import type { Settings } from '@crawlfleet/model';
import { originOf, requestTagOf, siteOfUrl, withoutOrigin } from '@crawlfleet/url';
import type { Discovery } from './discoveries.ts';
import type { Page } from './page.ts';
import { mayBeSignedIn } from './sign-out.ts';

const SAMPLES = 3;

interface Link {
  url: string;
  paths: Pick<Discovery, 'kind' | 'depth' | 'hops'>[];
}

/** Only a plain link can be one: no seed, embed or redirect's target. A session may show more on one origin. */
export function mayBeAlias({ url, paths }: Link, settings: Settings): boolean {
  const isPlain = paths.every(({ kind, depth, hops }) => kind === 'page' && depth > 0 && hops === 0);
  return isPlain && !settings.keepAliases && !requestTagOf(url) && !mayBeSignedIn(url, settings);
}

export type Answer = Pick<Page, 'state' | 'code' | 'kind'>;

/** Whether a twin's row can stand for its alias. If not, the alias is fetched itself. */
export const standsIn = ({ state, code, kind }: Answer): boolean => state === 'done' && !code && !kind;

export interface Sample extends Answer, Pick<Page, 'title' | 'canonical' | 'digest' | 'textHash' | 'rendered'> {
  url: string;
  links: string[];
}

/** Whether two origins are one site, by their pages at the same paths. Null while a sample has yet to be fetched. */
export function areOneSite(samples: [Sample | undefined, Sample | undefined][]): boolean | null {
  const answered = samples.flatMap(([one, other]) => (one && other ? [[one, other] as const] : []));
  // A page that is gone from both says nothing.
  const telling = answered.filter((pair) => pair.some(standsIn));
  if (telling.some(([one, other]) => !areOnePage(one, other))) return false;
  if (answered.length < samples.length || samples.length === 0) return null;
  return telling.length > 0;
}

function areOnePage(one: Sample, other: Sample): boolean {
  if (!standsIn(one) || !standsIn(other)) return false;
  if (one.digest && one.digest === other.digest && !one.rendered && !other.rendered) return true;
  if (one.title !== other.title || linksOf(one) !== linksOf(other)) return false;
  // Some sites name their home page as the canonical of every page, which proves nothing.
  const namesTwin = ({ canonical }: Sample, { url }: Sample, its: Sample['canonical']): boolean =>
    canonical === url && (its ?? url) === url;
  if (namesTwin(one, other, other.canonical) || namesTwin(other, one, one.canonical)) return true;
  return Boolean(one.title) && Boolean(one.textHash) && one.textHash === other.textHash;
}

function linksOf({ url, links }: Sample): string {
  const site = siteOfUrl(url);
  const relative = links.map((link) => (siteOfUrl(link) === site ? withoutOrigin(link) : link));
  return [...new Set(relative)].sort().join(' ');
}

/** The aliases to fetch, beside `taken` earlier ones: the first, the last and one between, as these differ most. */
export function pickSamples<Alias>(aliases: Alias[], taken: number): Alias[] {
  const spread = new Set([0, aliases.length - 1, aliases.length >> 1].flatMap((at) => aliases[at] ?? []));
  return [...spread].slice(0, Math.max(SAMPLES - taken, 0));
}

/** The origins of two URLs, in the order that names their pair. */
export function originsOf(one: string, other: string): [string, string] {
  const [a, b] = [originOf(one), originOf(other)];
  return a < b ? [a, b] : [b, a];
}
