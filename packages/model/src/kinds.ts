/**
 * - `sitemap` is guessed, or named by robots.txt, an index or a page.
 * - `feed` is named by a page.
 * - `asset` is embedded by a page or by another asset, under `--assets`.
 * - `external` is a link that leaves the scope, under `--check-links`.
 */
export const URL_KINDS = ['page', 'asset', 'sitemap', 'feed', 'external'] as const;
export type UrlKind = (typeof URL_KINDS)[number];

export interface KindPolicy {
  /** Its links lead on. Only these kinds are in a crawl's counts of pages. */
  isFollowed: boolean;
  /** Its response is downloaded and kept. */
  isStored: boolean;
  /** It spends `--max-pages`, and the same limits for a host and a domain. */
  inBudget: boolean;
  /** `--max-depth` applies to it. */
  inDepth: boolean;
  /** It must lie within `--scope`. */
  isScoped: boolean;
  /** `--include` and `--accept` choose it, and it is rendered, watched for traps and searched. */
  isDocument: boolean;
}

export const KINDS: Record<UrlKind, KindPolicy> = {
  page: { isFollowed: true, isStored: true, inBudget: true, inDepth: true, isScoped: true, isDocument: true },
  asset: { isFollowed: false, isStored: true, inBudget: false, inDepth: false, isScoped: false, isDocument: false },
  sitemap: { isFollowed: true, isStored: true, inBudget: true, inDepth: true, isScoped: false, isDocument: false },
  feed: { isFollowed: true, isStored: true, inBudget: true, inDepth: true, isScoped: true, isDocument: false },
  external: { isFollowed: false, isStored: false, inBudget: false, inDepth: false, isScoped: false, isDocument: false },
};

/** The kinds that are counted apart from pages. A row's `kind` is null for the others. */
export type UnfollowedKind = 'asset' | 'external';

export function recordedKind(kind: UrlKind): UnfollowedKind | null {
  return KINDS[kind].isFollowed ? null : (kind as UnfollowedKind);
}
