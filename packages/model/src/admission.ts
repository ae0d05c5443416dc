import type { LinkHint } from './link-hints.ts';
import type { UrlKind } from './kinds.ts';
import type { Settings } from './settings.ts';
import { hasRepeatingPath, hasRepeatingQuery, isSignOutUrl, urlFilter } from '@crawlfleet/url';

/** The rules that leave a URL out. `strip_param` marks a queued URL that was replaced by its stripped form. */
export type LeftOut =
  | 'out_of_scope'
  | 'excluded'
  | 'not_included'
  | 'repeating_path'
  | 'repeating_query'
  | 'max_depth'
  | 'strip_param'
  | SkippedLink;

type SkippedLink = 'sign_out_link' | 'action_link' | 'nofollow_link';

export interface Candidate {
  url: string;
  depth: number;
  kind: UrlKind;
  hint: LinkHint | null;
}

export type AdmissionRules = (candidate: Candidate, inScope: boolean) => LeftOut | null;

export function admissionRules({ include, exclude, maxDepth, skipLinks }: Settings): AdmissionRules {
  const included = include.map(urlFilter);
  const excluded = exclude.map(urlFilter);
  return ({ url, depth, kind, hint }, inScope) => {
    // A site may keep its sitemaps on another host.
    if (!inScope && kind !== 'sitemap') return 'out_of_scope';
    if (excluded.some((matches) => matches(url))) return 'excluded';
    // Seeds, sitemaps and feeds are the way to the pages that --include names.
    if (depth > 0 && kind === 'page' && included.length > 0 && !included.some((matches) => matches(url))) {
      return 'not_included';
    }
    if (depth > 0 && hasRepeatingPath(url)) return 'repeating_path';
    if (depth > 0 && hasRepeatingQuery(url)) return 'repeating_query';
    const skipped = depth > 0 ? skippedLink(skipLinks, url, hint) : null;
    if (skipped) return skipped;
    if (maxDepth !== null && depth > maxDepth) return 'max_depth';
    return null;
  };
}

function skippedLink(skipLinks: Settings['skipLinks'], url: string, hint: LinkHint | null): SkippedLink | null {
  if (skipLinks === 'none') return null;
  if (hint === 'sign_out' || isSignOutUrl(url)) return 'sign_out_link';
  if (hint === 'action') return 'action_link';
  return hint === 'nofollow' && skipLinks === 'nofollow' ? 'nofollow_link' : null;
}
