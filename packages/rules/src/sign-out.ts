// A URL that looks like it signs out may be a manual's page about that. Without a session, asking for it ends none.
import { KINDS, type LinkHint, type Settings, type UrlKind } from '@crawlfleet/model';
import { hostOf, isSignOutUrl, looksRandom, withoutSessionId, withoutUserinfo } from '@crawlfleet/url';
import type { Rejection } from './origin.ts';

/** Any other header may be a key. */
const PLAIN_HEADER = /^(?:accept(?:-\w+)?|user-agent|referer|from|dnt|cache-control|pragma):/i;

export const looksLikeSignOut = (url: string, hint: LinkHint | null = null): boolean =>
  hint === 'sign_out' || isSignOutUrl(url);

/** What the user gave counts for every host, since single sign-on ends a session from another. */
export function mayBeSignedIn(url: string, { cookie, cookieFile, header, login }: Settings): boolean {
  if (login !== null) return true;
  return cookie.length > 0 || cookieFile !== null || header.some((line) => !PLAIN_HEADER.test(line)) || hasToken(url);
}

function hasToken(url: string): boolean {
  const values = url.match(/(?<==)[\w.-]+/g) ?? [];
  return values.some(looksRandom) || withoutSessionId(url) !== url;
}

interface Queued {
  url: string;
  kind: UrlKind;
  hint?: LinkHint | null;
  /** A seed, or the target of its redirect. */
  depth: number;
}

/** Asked just before a request: a site may have set a cookie, or the user given one, since the URL was admitted. */
export function signOutRejection(
  { url, kind, hint, depth }: Queued,
  settings: Settings,
  host: { seedOrigins: string[]; hasCookies: () => boolean },
): Rejection | null {
  if (settings.skipLinks === 'none' || depth === 0 || !KINDS[kind].inDepth || !looksLikeSignOut(url, hint)) return null;
  const hasPassword = host.seedOrigins.some((origin) => withoutUserinfo(origin) !== origin);
  if (!hasPassword && !host.hasCookies() && !mayBeSignedIn(url, settings)) return null;
  const message = `It looks like it signs out, and the crawl holds a cookie or credential for ${hostOf(url)} (--skip-links).`;
  return { state: 'blocked', code: 'sign_out_link', message };
}
