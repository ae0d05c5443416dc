import { hash } from 'node:crypto';
import { noteHint, type LinkHint } from '@crawlfleet/model';
import { hostOf, resolveUrl, siteOf, turnsPage, type UrlOptions, type UrlRefusal } from '@crawlfleet/url';
import type { RouteOptions } from './hash-routes.ts';
import type { Markup } from './markup/markup.ts';

/** Distinct links taken from one page, sitemap or feed. It is the sitemap protocol's limit. */
export const MAX_LINKS = 50_000;
/** For all of one page's links together. Under a long base, a few bytes of markup make kilobytes of URL. */
export const MAX_LINK_BYTES = 50 * 2 ** 20;
/** A longer `<base href>` is ignored, as every link would have to parse it again. */
export const MAX_BASE_LENGTH = 8192;
/** Characters of references and URLs that are remembered between pages. */
export const LINK_CACHE_SIZE = 2 ** 22;

interface LinkFacts {
  links: Iterable<string>;
  linkHints: ReadonlyMap<string, LinkHint>;
  pagerLinks: ReadonlySet<string>;
}

export interface Links {
  links: Set<string>;
  linkHints: Map<string, LinkHint>;
}

type Resolved = string | UrlRefusal;

const ABSOLUTE = /^https?:\/\//;
/** These mean the same on every page of a folder. */
const FOLDER_WIDE = /^[\w.~-]+(?:[/?#]|$)/;

// A site's navigation recurs on each page. Emptying the cache when it is full costs less than keeping it in order.
const caches = new Map<string, Map<string, string>>();
let cachedSize = 0;

/** Lists of parameters are long, and a cache's name is hashed for each page. */
const listKeys = new WeakMap<string[], string>();

function keyOf({ stripParam = [], ...others }: UrlOptions): string {
  let key = listKeys.get(stripParam);
  if (key === undefined) listKeys.set(stripParam, (key = hash('sha1', JSON.stringify(stripParam), 'base64')));
  return key + JSON.stringify(others);
}

function cacheFor(place: string): Map<string, string> {
  if (cachedSize > LINK_CACHE_SIZE) {
    caches.clear();
    cachedSize = 0;
  }
  let cache = caches.get(place);
  if (!cache) {
    caches.set(place, (cache = new Map()));
    cachedSize += place.length;
  }
  return cache;
}

/** The `#` stays, since a space before it is part of the URL. After `&` it starts a character reference. */
function withEmptyFragment(raw: string): string {
  const mark = raw.indexOf('#');
  return mark === -1 || raw[mark - 1] === '&' ? raw : raw.slice(0, mark + 1);
}

/** HTML 4.2.3: a base that does not parse, or is `data:` or `javascript:`, leaves the page's own URL. */
export function baseUrl(pageUrl: URL, href: string | null): URL {
  if (href === null || href.length > MAX_BASE_LENGTH || !URL.canParse(href, pageUrl.href)) return pageUrl;
  const base = new URL(href, pageUrl);
  return base.protocol === 'data:' || base.protocol === 'javascript:' ? pageUrl : base;
}

/** Turns the references of one document into normal URLs, and counts those that are past a limit. */
export class LinkResolver {
  refused = 0;
  readonly #base: URL;
  readonly #options: UrlOptions;
  #bytesLeft = MAX_LINK_BYTES;

  constructor(base: URL, charset: string, stripParam: string[], routes?: RouteOptions) {
    this.#base = base;
    this.#options = { charset, stripParam, ...routes };
  }

  resolve(reference: string | null, base = this.#base): string | null {
    if (reference === null) return null;
    if (this.#bytesLeft < 0) {
      this.refused++;
      return null;
    }
    const result: Resolved = resolveUrl(reference, base, this.#options);
    if (typeof result === 'string') {
      this.#bytesLeft -= result.length;
      return result;
    }
    if (result.code === 'url_too_long') this.#bytesLeft -= MAX_BASE_LENGTH;
    if (result.code === 'url_too_long' || result.code === 'host_too_long') this.refused++;
    return null;
  }

  /** For attribute values as they stand in `markup`. `onLink` is told of each, and whether it is the first to its URL. */
  resolveRaw(
    references: Iterable<string>,
    markup: Markup,
    onLink?: (raw: string, url: string, isFirst: boolean) => void,
  ): Set<string> {
    const { protocol, username, password, host, pathname } = this.#base;
    const options = keyOf(this.#options);
    const site = `${options} ${protocol}//${username}:${password}@${host}`;
    const folder = site + pathname.slice(0, pathname.lastIndexOf('/') + 1);
    const [ofWeb, ofSite, ofFolder] = [cacheFor(options), cacheFor(site), cacheFor(folder)];
    const ofPage = new Map<string, string>();
    const urls = new Set<string>();
    for (const raw of references) {
      const key = this.#options.keepsRoute ? raw : withEmptyFragment(raw);
      const cache = raw[0] === '/' ? ofSite : ABSOLUTE.test(raw) ? ofWeb : FOLDER_WIDE.test(raw) ? ofFolder : ofPage;
      let url = cache.get(key) ?? null;
      if (url === null) {
        url = this.resolve(markup.value(raw));
        if (url === null) continue;
        if (cachedSize <= LINK_CACHE_SIZE) cache.set(key, url);
        if (cache !== ofPage) cachedSize += raw.length + url.length;
      }
      onLink?.(raw, url, !urls.has(url));
      urls.add(url);
    }
    return urls;
  }

  /** A page's links, with the hints of their references gathered by URL. */
  resolveLinks(facts: LinkFacts, markup: Markup, pageUrl: URL): Links {
    const linkHints = new Map<string, LinkHint>();
    if (facts.linkHints.size === 0) return { links: this.resolveRaw(facts.links, markup), linkHints };
    const links = this.resolveRaw(facts.links, markup, (raw, url, isFirst) =>
      noteHint(linkHints, url, hintOf(facts, raw, url, pageUrl), isFirst),
    );
    return { links, linkHints };
  }
}

/** `url` is what the reference `raw` resolves to. */
export function hintOf(facts: LinkFacts, raw: string, url: string, pageUrl: URL): LinkHint | null {
  const hint = facts.linkHints.get(raw) ?? null;
  if (hint !== 'nofollow' || !url.includes('?') || siteOf(hostOf(url)) !== siteOf(pageUrl.hostname)) return hint;
  return turnsPage(new URL(url), pageUrl, facts.pagerLinks.has(raw)) ? hint : 'action';
}
