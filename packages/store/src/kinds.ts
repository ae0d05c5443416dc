// How kinds are stored. `urls.kind` is what a URL is to be fetched as, and `pages.kind` what it was last fetched as.
// The two differ only while it waits to be fetched again.
import { KINDS, URL_KINDS, type Depths, type KindPolicy, type UrlKind } from '@crawlfleet/model';

/** The kinds that are counted apart from pages. `pages.kind` is null for the others. */
export type UnfollowedKind = 'asset' | 'external';

export function recordedKind(kind: UrlKind): UnfollowedKind | null {
  return KINDS[kind].isFollowed ? null : (kind as UnfollowedKind);
}

/** An SQL condition. `kind` is an expression. */
export function kindHas(kind: string, policy: keyof KindPolicy): string {
  const names = URL_KINDS.filter((name) => KINDS[name][policy]).map((name) => `'${name}'`);
  return `${kind} IN (${names.join(', ')})`;
}

/** Of `urls u` and `pages p`. */
export const ROW_KIND = 'coalesce(p.kind, u.kind)';
export const IS_REVISIT = `p.state = 'done' AND ${ROW_KIND} = u.kind`;

export function depthsOfUrl({ kind, depth, depths }: { kind: UrlKind; depth: number; depths: Depths | null }): Depths {
  return depths ?? { [kind]: depth };
}

/** The value of `urls.depths`. */
export function storedDepths(depths: Depths, kind: UrlKind): Depths | null {
  return depths[kind] !== undefined && Object.keys(depths).length === 1 ? null : depths;
}
