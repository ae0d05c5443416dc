import { urlKey } from '@crawlfleet/database';
import { combineHints, KINDS, type LinkHint, type RequestDetails, type UrlKind } from '@crawlfleet/model';
import type { Discovery } from '@crawlfleet/rules';
import type { Promotion } from './promotions.ts';
import type { Seen, SeenCache } from './seen-cache.ts';

/** A URL to look up, with all that its discoveries say of it. */
export interface Wanted {
  url: string;
  key: string;
  /** The shortest as a link, as an asset and as an external link, of those that it was found as. */
  paths: [Discovery, ...Discovery[]];
  /** Undefined if no link leads to it. */
  hint: LinkHint | null | undefined;
  nesting: number | null;
  /** Null if any place that names it is an ordinary one. */
  viaTrap: string | null;
  cash: number;
  /** Of the first that is not a plain link. */
  request: RequestDetails | undefined;
}

export const isLink = ({ kind }: { kind: UrlKind }): boolean => KINDS[kind].isFollowed;

export function leastNesting(one: number | null, other: number | null): number | null {
  return one === null || other === null ? (one ?? other) : Math.min(one, other);
}

/** A URL that was stored for an ordinary link may have been fetched already, so it takes no hint later. */
export function hintAfter(stored: LinkHint | null, found: LinkHint | null): LinkHint | null {
  return stored && combineHints(stored, found);
}

/** A URL's key, and what the cache knows of it. */
interface Met {
  key: string;
  seen: Seen | undefined;
}

/** Parts the URLs that the cache answers from those to look up. */
export function splitByCache(
  crawlId: number,
  discoveries: Discovery[],
  cache: SeenCache | undefined,
  promotions: Promotion[],
): { met: Map<string, Met>; wanted: Wanted[] } {
  const wanted = new Map<string, Wanted>();
  const met = new Map<string, Met>();
  for (const from of discoveries) {
    const { viaTrap = null, cash } = from;
    const areLinks = isLink(from);
    const nesting = from.kind === 'asset' ? (from.nesting ?? 0) : null;
    for (const url of from.urls) {
      let known = met.get(url);
      if (!known) {
        const key = urlKey(crawlId, url);
        met.set(url, (known = { key, seen: cache?.get(key) }));
      }
      const { key, seen } = known;
      const hint = areLinks ? (from.hints?.get(url) ?? null) : undefined;
      if (seen && addsNothing(seen, from, hint)) {
        if (cash > 0) promotions.push({ id: seen.id, cash });
        continue;
      }
      const earlier = wanted.get(url);
      const request = from.requests?.get(url);
      if (!earlier) {
        wanted.set(url, { url, key, paths: [from], hint, nesting, viaTrap, cash, request });
        continue;
      }
      if (hint !== undefined) earlier.hint = earlier.hint === undefined ? hint : combineHints(earlier.hint, hint);
      if (viaTrap === null) earlier.viaTrap = null;
      earlier.nesting = leastNesting(earlier.nesting, nesting);
      earlier.cash += cash;
      earlier.request ??= request;
      keepShortest(earlier.paths, from);
    }
  }
  return { met, wanted: [...wanted.values()] };
}

function addsNothing(seen: Seen, { kind, depth, viaTrap }: Discovery, hint: Wanted['hint']): boolean {
  if (seen.isViaTrap && !viaTrap) return false;
  if (hint === undefined) return kind === 'asset' && seen.embedDepth <= depth;
  return seen.linkDepth <= depth && hintAfter(seen.hint, hint) === seen.hint;
}

function keepShortest(paths: Discovery[], found: Discovery): void {
  const index = paths.findIndex((path) => path.kind === found.kind || (isLink(path) && isLink(found)));
  const rival = paths[index];
  if (!rival) paths.push(found);
  else if (found.depth < rival.depth) paths[index] = found;
}
