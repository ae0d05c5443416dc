// Redirects that a page makes with a script or a refresh, where the server should have sent a 3xx.
import type { PageRedirect } from '@crawlfleet/model';
import { withoutFragment } from '@crawlfleet/url';
import type { LinkResolver } from './links.ts';
import type { Markup } from './markup/markup.ts';
import { MAX_SCRIPT_BYTES, type HtmlFacts } from './markup/scan-html.ts';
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
  facts: HtmlFacts;
  /** As `scriptLinks` gives them. */
  byScript: string[];
  links: Set<string>;
  hasText: boolean;
  /** In the order in which a browser meets them. */
  refreshes: Refresh[];
}

const isSelf = (url: string, { href }: URL): boolean => url === href || url === withoutFragment(href);

/** Where the page's scripts send a visitor. These are links, and a redirect only if the page holds nothing else. */
export function scriptLinks(facts: HtmlFacts, markup: Markup, resolver: LinkResolver, pageUrl: URL): string[] {
  const scripts = facts.scripts
    .filter(([start, end]) => markup.bytes.subarray(start, end).includes('location'))
    .map(([start, end]) => markup.literal(start, end));
  if (facts.onload !== null && facts.onload.length <= MAX_SCRIPT_BYTES) {
    const onload = markup.value(facts.onload).replace(/^\s*javascript:/i, '');
    // It may call a function that a script declares.
    scripts.push(onload, ...scripts.map((script) => `${script}\n;${onload}`));
  }
  return scripts
    .flatMap((script) => resolver.resolve(scriptTarget(script, pageUrl)) ?? [])
    .filter((url) => !isSelf(url, pageUrl));
}

export function redirectOf({
  pageUrl,
  facts,
  byScript,
  links,
  hasText,
  refreshes,
}: ScannedPage): PageRedirect | undefined {
  // "Click here if nothing happens" is no content.
  const holdsOnly = (url: string): boolean =>
    !hasText && (!facts.hasNavigation || [...links].every((link) => link === url || isSelf(link, pageUrl)));

  const target = byScript.find(holdsOnly);
  if (target !== undefined) return { url: target, by: 'script' };
  const { url = null, seconds = 0 } = refreshes.find((refresh) => refresh.url !== null) ?? {};
  if (url === null || isSelf(url, pageUrl)) return undefined;
  const moves =
    new URL(url).host === pageUrl.host
      ? seconds <= MAX_SECONDS_WITHIN_HOST && holdsOnly(url)
      : seconds <= MAX_SECONDS_TO_OTHER_HOST;
  return moves ? { url, by: 'refresh' } : undefined;
}

/** Where a refresh without a delay sends a visitor, whatever else the page holds. */
export function instantRefresh(refreshes: Refresh[], pageUrl: URL): string | null {
  const { url = null, seconds } = refreshes.find((refresh) => refresh.url !== null) ?? {};
  return url !== null && seconds === 0 && !isSelf(url, pageUrl) ? url : null;
}

/** Whole seconds, as browsers read a refresh's content. */
export const refreshSeconds = (content = ''): number => parseInt(content, 10) || 0;
