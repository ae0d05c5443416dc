import { bodyOf, formatCount, messageOf, sizeOfRequest, type ParsedPage, type RequestDetails } from '@crawlfleet/model';
import { baseUrl, collapseSpaces, LinkResolver, MAX_LINKS, routeOptionsOf } from '@crawlfleet/reader';
import { withRequestTag } from '@crawlfleet/url';
import type { PageDocument } from '../document.ts';
import type { FoundLink, PluginRequest } from './plugin.ts';
import { detailsOf } from './request.ts';

const MAX_REQUEST_BYTES_IN_PAGE = 32_000_000;
/** Until the page's record is known. */
const NEW_CHAIN = { length: 1, gist: '', repeats: 0 };

export type PageLinks = Pick<ParsedPage, 'links' | 'feeds' | 'sitemaps' | 'refusedLinks' | 'requests'>;

/** A page's links on their way to a `links` hook and back. */
export class HookLinks {
  readonly found: FoundLink[];
  readonly #parsed: PageLinks;
  readonly #newResolver: () => LinkResolver;

  constructor(document: PageDocument, parsed: PageLinks, stripParam: string[]) {
    const { capture, isPage, encoding } = document.body;
    const base = baseUrl(new URL(capture.url), (isPage ? document.$('base[href]').attr('href') : null) ?? null);
    this.#parsed = parsed;
    this.#newResolver = () =>
      new LinkResolver(base, isPage ? encoding.charset : 'UTF-8', stripParam, routeOptionsOf(capture));
    const anchors = isPage ? this.#anchors(document) : [];
    const described = new Set(anchors.map(({ url }) => url));
    const bare = (urls: string[], kind: FoundLink['kind']): FoundLink[] =>
      urls.map((url) => ({ url, kind, rel: '', text: '' }));
    this.found = [
      ...anchors,
      ...bare(
        parsed.links.filter((url) => !described.has(url)),
        'page',
      ),
      ...bare(parsed.feeds, 'feed'),
      ...bare(parsed.sitemaps, 'sitemap'),
    ];
  }

  /** Throws if the hook did not return links. */
  resolve(returned: unknown): PageLinks {
    const parsed = this.#parsed;
    if (returned === undefined || returned === null) return parsed;
    if (!Array.isArray(returned)) throw new Error('It must return an array of links or URLs');
    const known = new Set([...parsed.links, ...parsed.feeds, ...parsed.sitemaps]);
    const resolver = this.#newResolver();
    const urls = new Set<string>();
    const requests = new Map<string, RequestDetails>();
    let [added, bytes] = [0, 0];
    for (const [index, link] of (returned as unknown[]).entries()) {
      const reference = referenceOf(link, index);
      const request = requestOf(link, index);
      const target = known.has(reference) ? reference : resolver.resolve(reference);
      if (target === null && request.method)
        throw new Error(`Item ${index} of what it returned has no usable HTTP URL`);
      const url = target && withRequestTag(target, request.method ?? 'GET', bodyOf(request));
      if (url === null || requests.has(url)) continue;
      urls.add(url);
      const isAdded = !known.has(url) || request.headers || (link as Partial<PluginRequest>).method;
      if (isAdded) request.chain = NEW_CHAIN;
      if (Object.keys(request).length === 0) continue;
      requests.set(url, request);
      if ((bytes += sizeOfRequest(request)) > MAX_REQUEST_BYTES_IN_PAGE)
        throw new Error(`Its requests are too large: over ${formatCount(MAX_REQUEST_BYTES_IN_PAGE)} bytes in all`);
      if (!known.has(url) && ++added > MAX_LINKS) throw new Error(`It added more than ${formatCount(MAX_LINKS)} links`);
    }
    const pages = new Set(parsed.links);
    return {
      links: [...urls].filter((url) => pages.has(url) || !known.has(url)),
      feeds: parsed.feeds.filter((url) => urls.has(url)),
      sitemaps: parsed.sitemaps.filter((url) => urls.has(url)),
      refusedLinks: parsed.refusedLinks + resolver.refused,
      ...(requests.size > 0 && { requests }),
    };
  }

  /** The scanner keeps only URLs, so `rel` and text come from the tree. A URL comes once for each way it is linked. */
  #anchors({ $ }: PageDocument): FoundLink[] {
    const followed = new Set(this.#parsed.links);
    const resolver = this.#newResolver();
    const anchors = new Map<string, FoundLink>();
    for (const element of $('a[href], area[href]')) {
      const { href = null, rel = '', alt } = element.attribs;
      const url = resolver.resolve(href);
      if (url === null || !followed.has(url)) continue;
      const anchor = $(element);
      const text = collapseSpaces(anchor.text()) || collapseSpaces(alt ?? anchor.find('img[alt]').attr('alt') ?? '');
      const link: FoundLink = { url, kind: 'page', rel: collapseSpaces(rel).toLowerCase(), text };
      anchors.set(JSON.stringify(link), link);
    }
    return [...anchors.values()];
  }
}

function requestOf(link: unknown, index: number): RequestDetails {
  try {
    return typeof link === 'string' || link instanceof URL ? {} : detailsOf(link as Record<string, unknown>);
  } catch (cause) {
    throw new Error(`Item ${index} of what it returned cannot be sent: ${messageOf(cause)}`, { cause });
  }
}

function referenceOf(link: unknown, index: number): string {
  const url = typeof link === 'object' && link !== null && 'url' in link ? link.url : link;
  if (typeof url === 'string' || url instanceof URL) return String(url);
  throw new Error(
    `Item ${index} of what it returned is ${link === null ? 'null' : typeof link}, and not a link or URL`,
  );
}
