import { hash } from 'node:crypto';
import {
  headerValues,
  noteHint,
  productTokenOf,
  type Capture,
  type ParsedPage,
  type Settings,
  type UrlKind,
} from '@crawlfleet/model';
import { strippedParams } from '@crawlfleet/url';
import { refreshFromHeaders, robotsRules } from './directives.ts';
import { routeOptionsOf } from './hash-routes.ts';
import { addFrameLinks } from './inline-frames.ts';
import { canonicalFromHeaders, linksFromHeaders } from './link-relations.ts';
import { baseUrl, LinkResolver } from './links.ts';
import { isEmptyShell } from './markup/empty-shell.ts';
import type { Markup } from './markup/markup.ts';
import { scanHtml } from './markup/scan-html.ts';
import { instantRefresh, redirectOf, refreshSeconds, scriptLinks } from './page-redirect.ts';
import { collapseSpaces, cutText } from './text.ts';

/** In UTF-16 code units. It holds for a description too. */
export const MAX_TITLE_LENGTH = 1000;
/** A page with fewer bytes of text than this may be only a redirect. */
const BARE_TEXT_BYTES = 200;

const LANGUAGE_TAG = /^[a-z][\w-]{0,63}$/i;
const NO_LINKS = { links: [], linkHints: new Map(), pagerLinks: new Set<string>() };

type HtmlPage = Omit<ParsedPage, 'charset' | 'charsetSource' | 'truncated' | 'digest' | 'fields'>;

export function readHtml(
  capture: Capture,
  markup: Markup,
  settings: Pick<Settings, 'sitemaps' | 'stripParam' | 'keepTrackingParams' | 'userAgent' | 'ignoreRobots'>,
): HtmlPage {
  const { headers } = capture;
  const { facts, text } = scanHtml(markup, 'links', productTokenOf(settings));
  const decoded = (raw: string | null): string | null => (raw === null ? null : markup.value(raw));
  const title = facts.title === null ? null : cleanLine(facts.title);
  // Before any frame is scanned, which overwrites the text.
  const textHash = shortHash(`${title ?? ''}\n${hash('sha1', text)}`);
  const description = decoded(facts.description ?? facts.openGraphDescription);
  const { noindex, nofollow } = robotsRules(
    capture,
    settings,
    Array.from(facts.robots, (raw) => markup.value(raw)),
  );

  const pageUrl = new URL(capture.url);
  const base = baseUrl(pageUrl, decoded(facts.base));
  const resolver = new LinkResolver(base, markup.charset, strippedParams(settings), routeOptionsOf(capture));
  const canonical =
    resolver.resolve(decoded(facts.canonical)) ?? resolver.resolve(canonicalFromHeaders(headers), pageUrl);
  const headerRefresh = resolver.resolve(refreshFromHeaders(headers), pageUrl);
  const metaRefresh = resolver.resolve(facts.refresh);
  const refreshes = [
    { url: headerRefresh, seconds: refreshSeconds(headerValues(headers, 'refresh')[0]) },
    ...(facts.refreshContent === null ? [] : [{ url: metaRefresh, seconds: refreshSeconds(facts.refreshContent) }]),
  ];
  const refresh = instantRefresh(refreshes, pageUrl);
  const { links, linkHints } = resolver.resolveLinks(nofollow ? NO_LINKS : facts, markup, pageUrl);
  if (!nofollow) addFrameLinks({ links, linkHints }, { facts, markup, base }, resolver, pageUrl);
  const byScript = nofollow ? [] : scriptLinks(facts, markup, resolver, pageUrl);
  const hasText = text.length >= BARE_TEXT_BYTES;
  const redirect = nofollow ? undefined : redirectOf({ pageUrl, facts, byScript, links, hasText, refreshes });
  const inHeaders = (kind: UrlKind): string[] =>
    nofollow ? [] : linksFromHeaders(headers, kind).flatMap((reference) => resolver.resolve(reference, pageUrl) ?? []);
  for (const url of [...(nofollow ? [] : [headerRefresh, metaRefresh]), ...byScript, ...inHeaders('page')]) {
    if (url === null) continue;
    links.add(url);
    noteHint(linkHints, url, null, false);
  }
  const listings = (kind: UrlKind, references: Set<string>): string[] =>
    settings.sitemaps && !nofollow
      ? [...new Set([...(references.size > 0 ? resolver.resolveRaw(references, markup) : []), ...inHeaders(kind)])]
      : [];
  const hasUnrunScripts = facts.hasScript && !markup.isDom;
  const mayNeedBrowser = hasUnrunScripts && !redirect;

  return {
    title,
    description: description && cleanLine(description),
    links: [...links],
    ...(linkHints.size > 0 && { linkHints }),
    ...(redirect && { redirect }),
    ...(refresh && { refresh }),
    ...(hasFragment(facts.links) && { hasFragmentLinks: true }),
    ...(hasUnrunScripts && { hasUnrunScripts }),
    assets: [],
    feeds: listings('feed', facts.feeds),
    sitemaps: listings('sitemap', facts.sitemaps),
    refusedLinks: resolver.refused + (nofollow ? 0 : facts.linksOverLimit),
    canonical,
    lang: languageOf(decoded(facts.lang ?? facts.metaLang) ?? headerValues(headers, 'content-language').join()),
    noindex,
    nofollow,
    needsJavaScript: mayNeedBrowser && (pageUrl.hash !== '' || isEmptyShell(markup, text.length, facts.prose)),
    textHash,
  };
}

function hasFragment(references: Set<string>): boolean {
  for (const reference of references) {
    const mark = reference.indexOf('#');
    if (mark !== -1 && mark < reference.length - 1) return true;
  }
  return false;
}

export const shortHash = (text: string): string => hash('sha1', text).slice(0, 16);

/** HTML 3.1.3: only ASCII white space is stripped and collapsed. */
function cleanLine(text: string): string {
  return cutText(collapseSpaces(text), MAX_TITLE_LENGTH);
}

/** A list of languages says nothing of which one the page is in (HTML 3.2.6.2). */
function languageOf(value: string): string | null {
  const tag = value.trim();
  return LANGUAGE_TAG.test(tag) ? tag : null;
}
