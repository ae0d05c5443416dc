// Sitemaps (sitemaps.org) and feeds (RSS 2.0, RSS 1.0, RFC 4287), read in one pass with no tree.
// They are often not well-formed, so the forgiving HTML tokenizer reads them.
import type { UrlKind } from '@crawlfleet/model';
import { baseUrl, LinkResolver, MAX_LINKS } from './links.ts';
import type { Markup } from './markup/markup.ts';
import { LESS_THAN, Tokenizer } from './markup/tokenizer.ts';
import { firstElements, isBinary, localName } from './sniff.ts';

/** An entry's prefix is compared with every tag in it. */
const MAX_NAME_LENGTH = 100;

export interface Listing {
  links: string[];
  sitemaps: string[];
  isSitemapIndex?: boolean;
  refusedLinks: number;
}

interface Reference {
  text: string;
  /** Each `xml:base` around it, outermost first. */
  bases?: (string | null)[];
  /** The entry's page in another language. */
  isAlternate?: boolean;
}

/** By root element: the element of one entry, and its child that holds the URL. */
const FORMATS = {
  urlset: { entry: 'url', link: 'loc' },
  sitemapindex: { entry: 'sitemap', link: 'loc' },
  rss: { entry: 'item', link: 'link' },
  rdf: { entry: 'item', link: 'link' },
  feed: { entry: 'entry', link: 'link' },
};

type XmlFormat = keyof typeof FORMATS;
export type ListingFormat = XmlFormat | 'text';

const ABSOLUTE = /^\s*https?:\/\//i;

/** A server's warning has none of these, and a web page has one early on. */
const PAGE_ELEMENTS = new Set(['html', 'head', 'body', 'title', 'svg']);
const SITEMAP_CONTAINERS = new Set(['urlset', 'sitemapindex', 'url', 'sitemap']);

const isListingRoot = (name: string): name is XmlFormat => Object.hasOwn(FORMATS, name);

/** Servers label sitemaps and feeds with any type at all, and print warnings before them, so the content decides. */
export function listingFormatOf(start: Uint8Array, kind: UrlKind): ListingFormat | null {
  let isFirst = true;
  for (const { name, tag } of firstElements(start)) {
    if (PAGE_ELEMENTS.has(name)) return null;
    // A page may quote a sitemap's tags, so there a late root must look the part.
    if (isListingRoot(name) && (isFirst || kind !== 'page' || (tag.attribute('xmlns') ?? tag.attribute('version'))))
      return name;
    isFirst = false;
  }
  if (kind !== 'sitemap' || isBinary(start)) return null;
  return isFirst || /^https?:\/\/\S+$/im.test(Buffer.from(start).toString('latin1')) ? 'text' : null;
}

export function readListing(markup: Markup, format: ListingFormat, url: string, stripParam: string[]): Listing {
  const listingUrl = new URL(url);
  const resolver = new LinkResolver(listingUrl, 'UTF-8', stripParam);
  const urls = new Set<string>();
  const alternates = new Set<string>();
  let taken = 0;
  for (const { text, bases = [], isAlternate } of format === 'text' ? lines(markup) : entries(markup, format)) {
    if (isAlternate) alternates.add(text);
    if (isAlternate || text === '' || ++taken > MAX_LINKS) continue;
    const resolved = resolver.resolve(text, bases.reduce(baseUrl, listingUrl));
    if (resolved !== null) urls.add(resolved);
  }
  // Alternates have a limit of their own, so that those of a full sitemap displace none of its entries.
  const most = urls.size + MAX_LINKS;
  let alternatesOverLimit = 0;
  for (const text of alternates) {
    if (urls.size === most) {
      if (!urls.has(text)) alternatesOverLimit++;
      continue;
    }
    const resolved = resolver.resolve(text);
    if (resolved !== null) urls.add(resolved);
  }
  const refusedLinks = resolver.refused + Math.max(0, taken - MAX_LINKS) + alternatesOverLimit;
  if (format === 'sitemapindex') return { links: [], sitemaps: [...urls], isSitemapIndex: true, refusedLinks };
  return { links: [...urls], sitemaps: [], refusedLinks };
}

function* lines(markup: Markup): Generator<Reference> {
  for (const [line] of markup.literal(0, markup.bytes.length).matchAll(/[^\r\n]+/g)) {
    if (ABSOLUTE.test(line)) yield { text: line.trim() };
  }
}

function* entries(markup: Markup, format: XmlFormat): Generator<Reference> {
  const { entry, link } = FORMATS[format];
  const tag = new Tokenizer(markup.bytes);
  const attribute = (name: string): string | null => {
    const raw = tag.attribute(name);
    return raw === null ? null : markup.value(raw);
  };
  const xmlBase = (): string | null => (format === 'feed' ? attribute('xml:base') : null);
  let feedBase: string | null | undefined;
  /** Children share their entry's prefix, which tells `loc` from `image:loc`. */
  let open: { prefix: string; base: string | null; hasLink: boolean; permalink: string | null } | null = null;

  for (let at = tag.find(LESS_THAN, 0); at < markup.bytes.length; at = tag.find(LESS_THAN, tag.position)) {
    const token = tag.read(at, true);
    if (token !== 'start' && token !== 'end') continue;
    const name = tag.tagName();
    if (name.length > MAX_NAME_LENGTH) continue;
    if (token === 'end') {
      if (!open) continue;
      if (name !== open.prefix + entry) {
        if (link === 'loc' && !open.hasLink) yield* bareUrls(tag, markup);
        continue;
      }
      if (!open.hasLink && open.permalink !== null) yield { text: open.permalink };
      open = null;
      continue;
    }

    if (feedBase === undefined) feedBase = xmlBase();
    if (link === 'loc' && SITEMAP_CONTAINERS.has(name)) yield* bareUrls(tag, markup);
    if (localName(name) === entry && (!open || name === open.prefix + entry)) {
      open = { prefix: name.slice(0, -entry.length), base: xmlBase(), hasLink: false, permalink: null };
    } else if (!open) {
      if (name === 'loc' && link === 'loc') yield { text: elementText(tag, markup) ?? '' };
    } else if (format === 'urlset' && localName(name) === 'link') {
      const text = attribute('href');
      if (text && attribute('hreflang')) yield { text, isAlternate: true };
    } else if (name === open.prefix + link && format === 'feed') {
      const isPage = (attribute('rel') ?? 'alternate') === 'alternate';
      if (isPage) yield { text: attribute('href') ?? '', bases: [feedBase, open.base, xmlBase()] };
    } else if (name === open.prefix + link && !open.hasLink) {
      const text = elementText(tag, markup);
      open.hasLink = text !== null && text !== '';
      if (text !== null) yield { text };
    } else if (name === 'guid' && attribute('ispermalink') !== 'false') {
      const text = elementText(tag, markup);
      if (text !== null && ABSOLUTE.test(text)) open.permalink = text;
    }
  }
}

/** Some generators leave out `<loc>`. */
function* bareUrls(tag: Tokenizer, markup: Markup): Generator<Reference> {
  for (const [text] of (elementText(tag, markup) ?? '').matchAll(/(?<!\S)(?:https?:\/)?\/\S+/gi)) yield { text };
}

/** The text up to the next tag. Null when the document is cut off in it, as half a URL is another URL. */
function elementText(tag: Tokenizer, markup: Markup): string | null {
  if (tag.selfClosing) return null;
  let text = '';
  for (let start = tag.position; ; start = tag.position) {
    const at = tag.find(LESS_THAN, start);
    if (at === markup.bytes.length) return null;
    // Read as an attribute is, so that a bare `&copy=1` stays.
    text += markup.value(markup.bytes.toString('latin1', start, at));
    const token = tag.read(at, true);
    if (token === 'cdata') text += markup.literal(tag.start, tag.end);
    if (token === 'start' || token === 'end') {
      tag.position = at;
      return text.trim();
    }
  }
}
