import { KINDS, type LinkHint, type Settings, type UrlKind } from '@crawlfleet/model';
import { hasRepeatingPath, hasRepeatingQuery, requestTagOf, urlFilter, withoutRequestTag } from '@crawlfleet/url';
import { linkKindOf, type Depths } from './depths.ts';
import { MAX_NESTING } from './nesting.ts';
import { looksLikeSignOut, mayBeSignedIn } from './sign-out.ts';

/**
 * The rules that leave a URL out. `strip_param` marks a queued URL that was replaced by its stripped form, and `alias`
 * one that these rules admit, but whose twin is fetched in its place.
 */
export type LeftOut =
  | 'out_of_scope'
  | 'excluded'
  | 'not_included'
  | 'repeating_path'
  | 'repeating_query'
  | 'max_depth'
  | 'strip_param'
  | 'alias'
  | 'assets_off'
  | 'nested_too_deep'
  | SkippedLink;

type SkippedLink = 'sign_out_link' | 'action_link' | 'nofollow_link';

export interface UrlCandidate {
  url: string;
  depths: Depths;
  /** Null unless it is embedded. */
  nesting: number | null;
  hint: LinkHint | null;
  /** What it was fetched as, which no rule undoes, and whether the answer would do for a page. */
  fetched?: { kind: UrlKind; isPage: boolean };
}

/** What a URL is to be fetched as, or which rule leaves it out. */
export interface Admission {
  kind: UrlKind;
  leftOut: LeftOut | null;
}

export type AdmissionRules = (candidate: UrlCandidate, inScope: boolean) => Admission;

/** A URL is a page, sitemap or feed if it may be one, or else an asset, or else an external link. */
export function admissionRules(settings: Settings): AdmissionRules {
  const ruleAgainst = rulesOf(settings);
  return (candidate, inScope) => {
    const { depths, fetched } = candidate;
    const as = (kind: UrlKind): Admission => ({
      kind,
      leftOut: kind === fetched?.kind ? null : ruleAgainst(candidate, kind, inScope),
    });
    const linkKind = linkKindOf(depths);
    const link = linkKind && as(linkKind);
    const asset = depths.asset === undefined ? undefined : as('asset');
    if (asset?.leftOut === null && (link?.leftOut !== null || prefersAsset(candidate, settings))) return asset;
    if (link?.leftOut === null) return link;
    const leavesScope = link?.leftOut === 'out_of_scope' || depths.external !== undefined;
    // Only a GET can check a link.
    if (leavesScope && settings.checkLinks && !requestTagOf(candidate.url)) return as('external');
    return link ?? asset ?? { kind: 'external', leftOut: 'out_of_scope' };
  };
}

/** Of a URL that may be either, the answer decides. Until it comes, the URL must not wait for a page budget. */
function prefersAsset({ depths, fetched }: UrlCandidate, settings: Settings): boolean {
  if (depths.page === undefined) return false;
  if (fetched && KINDS[fetched.kind].isStored) return !fetched.isPage;
  return depths.page > 0 && (settings.maxPages ?? settings.maxPagesPerHost ?? settings.maxPagesPerDomain) !== null;
}

type Rules = (candidate: UrlCandidate, kind: UrlKind, inScope: boolean) => LeftOut | null;

function rulesOf(settings: Settings): Rules {
  const { include, exclude, maxDepth, skipLinks, assets } = settings;
  const included = include.map(urlFilter);
  const excluded = exclude.map(urlFilter);
  return ({ url: tagged, depths, nesting, hint }, kind, inScope) => {
    const url = withoutRequestTag(tagged);
    const { isScoped, isDocument, inDepth } = KINDS[kind];
    if (kind === 'asset' && !assets) return 'assets_off';
    if (isScoped && !inScope) return 'out_of_scope';
    if (excluded.some((matches) => matches(url))) return 'excluded';
    if (kind === 'asset') return ruleAgainstAsset(url, nesting ?? 0, skipLinks);
    if (!inDepth) return skippedLink(skipLinks, url, hint);
    const depth = depths[kind] ?? 0;
    if (depth === 0) return null;
    // Seeds, sitemaps and feeds are the way to the pages that --include names.
    if (isDocument && included.length > 0 && !included.some((matches) => matches(url))) return 'not_included';
    const rule = repetitionIn(url) ?? skippedLink(skipLinks, url, hint, () => mayBeSignedIn(url, settings));
    return rule ?? (maxDepth !== null && depth > maxDepth ? 'max_depth' : null);
  };
}

/** What a link's markup says does not hold for an embed. What a page itself embeds cannot be a step of an endless path. */
function ruleAgainstAsset(url: string, nesting: number, skipLinks: Settings['skipLinks']): LeftOut | null {
  if (nesting > MAX_NESTING) return 'nested_too_deep';
  return (nesting > 0 ? repetitionIn(url) : null) ?? skippedLink(skipLinks, url, null);
}

function repetitionIn(url: string): LeftOut | null {
  if (hasRepeatingPath(url)) return 'repeating_path';
  return hasRepeatingQuery(url) ? 'repeating_query' : null;
}

function skippedLink(
  skipLinks: Settings['skipLinks'],
  url: string,
  hint: LinkHint | null,
  hasSession = () => true,
): SkippedLink | null {
  if (skipLinks === 'none') return null;
  if (looksLikeSignOut(url, hint) && hasSession()) return 'sign_out_link';
  if (hint === 'action') return 'action_link';
  return hint === 'nofollow' && skipLinks === 'nofollow' ? 'nofollow_link' : null;
}
