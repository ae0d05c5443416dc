import { KINDS, URL_KINDS, type UrlKind } from '@crawlfleet/model';

/**
 * The least depth at which a URL has been found as each kind. It may be linked, embedded, and the target of an external
 * link's redirect, all at once. Of the kinds that are followed it has only the first that it was found as.
 */
export type Depths = Partial<Record<UrlKind, number>>;

const FOLLOWED = URL_KINDS.filter((kind) => KINDS[kind].isFollowed);

/** What links to the URL take it for. Undefined if none leads to it. */
export function linkKindOf(depths: Depths): UrlKind | undefined {
  return FOLLOWED.find((kind) => depths[kind] !== undefined);
}

/** Gives the same object if this path adds nothing. */
export function withPath(depths: Depths, path: { kind: UrlKind; depth: number }): Depths {
  const kind = KINDS[path.kind].isFollowed ? (linkKindOf(depths) ?? path.kind) : path.kind;
  return path.depth < (depths[kind] ?? Infinity) ? { ...depths, [kind]: path.depth } : depths;
}

/** The depth that a URL has while it is of this kind. An external link has that of its shortest link or redirect. */
export function depthAs(depths: Depths, kind: UrlKind): number {
  if (kind === 'asset') return depths.asset ?? Infinity;
  const linked = depths[linkKindOf(depths) ?? kind] ?? Infinity;
  return kind === 'external' ? Math.min(linked, depths.external ?? Infinity) : linked;
}

export function depthsOfUrl({ kind, depth, depths }: { kind: UrlKind; depth: number; depths: Depths | null }): Depths {
  return depths ?? { [kind]: depth };
}

/** Null where a URL's kind and depth say it all. */
export function storedDepths(depths: Depths, kind: UrlKind): Depths | null {
  return depths[kind] !== undefined && Object.keys(depths).length === 1 ? null : depths;
}
