import { catchAllPattern, reorderedPattern, urlPattern } from '@crawlfleet/url';

/** The pattern of the trap that blocks a URL. A URL that an ordinary page links to is never blocked. */
export function trapOf({ url, viaTrap }: { url: string; viaTrap: string | null }, traps: string[]): string | null {
  if (viaTrap === null || traps.length === 0) return null;
  const isSiteWide = viaTrap === catchAllPattern(url) || viaTrap === reorderedPattern(url);
  const patterns = isSiteWide ? [viaTrap, urlPattern(url)] : [urlPattern(url)];
  return patterns.find((pattern) => traps.includes(pattern)) ?? null;
}
