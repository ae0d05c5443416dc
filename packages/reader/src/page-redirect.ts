// Redirects that a page makes with a script or a refresh, where the server should have sent a 3xx.
import type { PageRedirect } from '@crawlfleet/model';
import { withoutFragment } from '@crawlfleet/url';
import type { LinkResolver } from './links.ts';
import type { Markup } from './markup/markup.ts';
import type { HtmlFacts } from './markup/scan-html.ts';
import { scriptTarget } from './script-redirect.ts';

/** A later refresh ends an idle session. */
const MAX_SECONDS_TO_OTHER_HOST = 30;
/** A later refresh within a site turns a slide. */
const MAX_SECONDS_WITHIN_HOST = 1;

export interface Refresh {
  url: string | null;
  seconds: number;
}

interface ScannedPage {
  pageUrl: URL;
  markup: Markup;
  facts: HtmlFacts;
  resolver: LinkResolver;
  links: Set<string>;
  hasText: boolean;
  /** In the order in which a browser meets them. */
  refreshes: Refresh[];
}

export function redirectOf({
  pageUrl,
  markup,
  facts,
  resolver,
  links,
  hasText,
  refreshes,
}: ScannedPage): PageRedirect | undefined {
  const isSelf = (url: string): boolean => url === pageUrl.href || url === withoutFragment(pageUrl.href);
  // "Click here if nothing happens" is no content.
  const holdsOnly = (url: string): boolean =>
    !hasText && (!facts.hasNavigation || [...links].every((link) => link === url || isSelf(link)));

  for (const [start, end] of hasText ? [] : facts.scripts) {
    const url = resolver.resolve(scriptTarget(markup.literal(start, end), pageUrl));
    if (url !== null && !isSelf(url) && holdsOnly(url)) return { url, by: 'script' };
  }
  const { url = null, seconds = 0 } = refreshes.find((refresh) => refresh.url !== null) ?? {};
  if (url === null || isSelf(url)) return undefined;
  const moves =
    new URL(url).host === pageUrl.host
      ? seconds <= MAX_SECONDS_WITHIN_HOST && holdsOnly(url)
      : seconds <= MAX_SECONDS_TO_OTHER_HOST;
  return moves ? { url, by: 'refresh' } : undefined;
}

/** Whole seconds, as browsers read a refresh's content. */
export const refreshSeconds = (content = ''): number => parseInt(content, 10) || 0;
