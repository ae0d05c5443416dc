// The URLs that a page leads to, and at what depth: once from its reading, and again from its row if its own depth drops.
import {
  KINDS,
  type LinkHint,
  type Outcome,
  type ParsedPage,
  type Problem,
  type RequestDetails,
  type Settings,
  type UrlKind,
} from '@crawlfleet/model';
import { depthAs } from './depths.ts';
import { nestingWithin } from './nesting.ts';
import type { KnownUrl, Page } from './page.ts';
import { guessSitemaps, staysGuess } from './sitemap-guesses.ts';

const MAX_SITEMAP_LEVELS = 5;

/** Why a sitemap index's children are not fetched, if they are not. `hops` counts the indexes above it. */
export function sitemapIndexProblem(hops: number): Problem | undefined {
  if (hops < MAX_SITEMAP_LEVELS) return undefined;
  const message = `It lies under ${MAX_SITEMAP_LEVELS} other sitemap indexes, so its sitemaps were not read.`;
  return { code: 'too_many_sitemap_levels', message };
}

/** URLs that were found in one place. */
export interface Discovery {
  urls: string[];
  /** By URL, for those whose links had one. */
  hints?: ReadonlyMap<string, LinkHint | null>;
  /** By URL, for those that are not plain. */
  requests?: ReadonlyMap<string, RequestDetails>;
  kind: UrlKind;
  depth: number;
  referrerId: number | null;
  hops: number;
  /** Of assets that no page embeds itself. */
  nesting?: number;
  /** The importance that each URL gains. */
  cash: number;
  /** Set if that place is near-identical to other pages: their pattern. */
  viaTrap?: string | null;
  /** Those that this puts in the frontier wait until then, on the database's clock. */
  dueAt?: number;
}

/** A redirect passes on what its own URL has. */
function trapOfLinks(url: Pick<KnownUrl, 'viaTrap'>, page: Pick<Page, 'state' | 'trapPattern'>): string | null {
  return page.state === 'redirected' ? url.viaTrap : (page.trapPattern ?? null);
}

/** What becomes the page's links. A redirect's target comes first. */
export function discoveriesOf(url: KnownUrl, outcome: Outcome, page: Page, parsed: ParsedPage | null): Discovery[] {
  const viaTrap = trapOfLinks(url, page);
  // The URL may have changed its kind since it was fetched.
  const depth = url.depths ? depthAs(url.depths, outcome.kind) : url.depth;
  const from = (urls: string[], kind: UrlKind, hops: number, cash: number): Discovery => {
    const step = KINDS[kind].inDepth && !parsed?.isSitemapIndex ? 1 : 0;
    return { urls, kind, hops, cash, viaTrap, depth: depth + step, referrerId: url.id };
  };
  const { cash = 0, followAt, followWith } = outcome.state === 'reparse' ? {} : outcome;
  const nesting = url.nesting ?? 0;
  const found: Discovery[] = [];
  if (page.state === 'redirected' && page.location) {
    const referrerId = staysGuess(url, page.location) ? null : url.id;
    const target = from([page.location], outcome.kind, url.hops + 1, cash);
    const requests = followWith ? new Map([[page.location, followWith]]) : parsed?.requests;
    found.push({ ...target, depth, referrerId, nesting, dueAt: followAt, requests });
  }
  if (!parsed || page.state === 'failed') return found;
  const assets = from(parsed.assets, 'asset', 0, 0);
  if (!KINDS[outcome.kind].isFollowed) return [{ ...assets, nesting: nestingWithin(nesting, parsed.assets.length) }];
  const links = page.location ? parsed.links.filter((link) => link !== page.location) : parsed.links;
  // Sitemaps may lie outside the scope, so a web page that is served in place of one names no more of them.
  const namesSitemaps = parsed.isSitemapIndex === true || KINDS[outcome.kind].isDocument;
  return [
    ...found,
    { ...from(links, 'page', 0, cash / Math.max(links.length, 1)), hints: parsed.linkHints, requests: parsed.requests },
    from(parsed.feeds, 'feed', 0, cash),
    from(namesSitemaps ? parsed.sitemaps : [], 'sitemap', parsed.isSitemapIndex ? url.hops + 1 : 0, cash),
    assets,
  ];
}

/** If a page that redirects is also embedded, so is its target. */
export function embeddedTarget(url: KnownUrl, page: Page, [target]: Discovery[]): Discovery[] {
  const depth = url.depths?.asset;
  return page.state === 'redirected' && target && depth !== undefined
    ? [{ ...target, kind: 'asset', depth, cash: 0 }]
    : [];
}

/** Gives a page the ids of what was found on it. What it both links and embeds counts among its links. */
export function setLinks(page: Page, found: Discovery[], idOf: (url: string) => number): void {
  const [links, assets]: [number[], number[]] = [[], []];
  for (const { kind, urls } of found) for (const url of urls) (kind === 'asset' ? assets : links).push(idOf(url));
  const linked = new Set(assets.length > 0 ? links : []);
  page.links = links.concat(assets.filter((id) => !linked.has(id)));
  page.embeds = page.links.length - links.length;
}

export type StoredLinks = Pick<Page, 'kind' | 'state' | 'location' | 'trapPattern' | 'linkStep' | 'links' | 'embeds'>;

/** Stored links that share a way and a depth. */
export interface Paths {
  ids: number[];
  /** Null for a link, which takes its target for what other links have. */
  kind: UrlKind | null;
  depth: number;
  referrerId: number;
  viaTrap: string | null;
  /** Null keeps the target's own. */
  nesting: number | null;
}

/** The paths that lead through a stored page, at the depths that its URL has now. */
export function pathsThrough(
  url: Pick<KnownUrl, 'id' | 'depth' | 'depths' | 'nesting' | 'viaTrap'>,
  page: StoredLinks,
): Paths[] {
  const depth = url.depths?.[page.kind ?? 'page'] ?? url.depth;
  const shared = { depth, referrerId: url.id, viaTrap: trapOfLinks(url, page), nesting: null };
  const links = page.links.slice(0, page.links.length - page.embeds);
  // Beside its target, a page that refreshes has ordinary links.
  const others = page.location ? links.splice(1) : [];
  const stepOf = (step: number): number => depth + (page.kind ? 0 : step);
  const embedDepth = page.location ? url.depths?.asset : undefined;
  const paths: Paths[] = [
    { ...shared, ids: links, kind: page.kind, depth: stepOf(page.linkStep) },
    { ...shared, ids: others, kind: page.kind, depth: stepOf(1) },
    { ...shared, ids: page.links.slice(page.links.length - page.embeds), kind: 'asset' },
  ];
  if (embedDepth !== undefined)
    paths.push({ ...shared, ids: page.links.slice(0, 1), kind: 'asset', depth: embedDepth, nesting: url.nesting });
  return paths.filter(({ ids }) => ids.length > 0);
}

/** Those that robots.txt names, and the guesses. */
export function sitemapsBeside(
  url: KnownUrl,
  outcome: Outcome,
  page: Page | null,
  found: Discovery[] | null,
  settings: Settings,
): Discovery[] {
  if (!settings.sitemaps || !KINDS[outcome.kind].isDocument) return [];
  const { sitemaps: named = [], cash = 0 } = outcome.state === 'reparse' ? {} : outcome;
  const guesses = guessSitemaps(url, outcome, page);
  const linked = guesses.filter((guess) => found?.some(({ urls }) => urls.includes(guess)));
  const beside = { kind: 'sitemap', depth: url.depth, hops: 0, cash } as const;
  // Of two discoveries at one depth, the first gives the referrer.
  return [
    { ...beside, urls: [...named, ...linked], referrerId: url.id },
    { ...beside, urls: guesses, referrerId: null },
  ];
}
