import { catchAllPattern, urlPattern } from '@crawlfleet/url';

/** The pattern of the trap that blocks a URL. A URL that an ordinary page links to is never blocked. */
export function trapOf({ url, viaTrap }: { url: string; viaTrap: string | null }, traps: string[]): string | null {
  if (viaTrap === null || traps.length === 0) return null;
  const patterns = viaTrap === catchAllPattern(url) ? [viaTrap, urlPattern(url)] : [urlPattern(url)];
  return patterns.find((pattern) => traps.includes(pattern)) ?? null;
}
