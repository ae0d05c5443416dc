import { combineHints, KINDS, type LinkHint, type UrlKind } from '@crawlfleet/model';
import type { Discovery } from '@crawlfleet/rules';
import type { Promotion } from './promotions.ts';
import type { Seen, SeenCache } from './seen-cache.ts';

/** A URL to look up, with all that its discoveries say of it. */
export interface Wanted {
  url: string;
  /** The shortest as a link, as an asset and as an external link, of those that it was found as. */
  paths: [Discovery, ...Discovery[]];
  /** Undefined if no link leads to it. */
  hint: LinkHint | null | undefined;
  nesting: number | null;
  /** Null if any place that names it is an ordinary one. */
  viaTrap: string | null;
  cash: number;
}

export const isLink = ({ kind }: { kind: UrlKind }): boolean => KINDS[kind].isFollowed;

export function leastNesting(one: number | null, other: number | null): number | null {
  return one === null || other === null ? (one ?? other) : Math.min(one, other);
}

/** A URL that was stored for an ordinary link may have been fetched already, so it takes no hint later. */
export function hintAfter(stored: LinkHint | null, found: LinkHint | null): LinkHint | null {
  return stored && combineHints(stored, found);
}

/** Parts the URLs that the cache answers from those to look up. */
export function splitByCache(
  discoveries: Discovery[],
  cache: SeenCache | undefined,
  promotions: Promotion[],
): { cached: Map<string, number>; wanted: Wanted[] } {
  const cached = new Map<string, number>();
  const wanted = new Map<string, Wanted>();
  for (const from of discoveries) {
    const { viaTrap = null, cash } = from;
    const areLinks = isLink(from);
    const nesting = from.kind === 'asset' ? (from.nesting ?? 0) : null;
    for (const url of from.urls) {
      const seen = cache?.get(url);
      const hint = areLinks ? (from.hints?.get(url) ?? null) : undefined;
      if (seen && addsNothing(seen, from, hint)) {
        cached.set(url, seen.id);
        if (cash > 0) promotions.push({ id: seen.id, cash });
        continue;
      }
      const earlier = wanted.get(url);
      if (!earlier) {
        wanted.set(url, { url, paths: [from], hint, nesting, viaTrap, cash });
        continue;
      }
      if (hint !== undefined) earlier.hint = earlier.hint === undefined ? hint : combineHints(earlier.hint, hint);
      if (viaTrap === null) earlier.viaTrap = null;
      earlier.nesting = leastNesting(earlier.nesting, nesting);
      earlier.cash += cash;
      keepShortest(earlier.paths, from);
    }
  }
  return { cached, wanted: [...wanted.values()] };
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
