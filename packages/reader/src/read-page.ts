import {
  MAX_SITEMAP_BYTES,
  type Capture,
  type ParsedPage,
  type SettingsAffecting,
  type UrlKind,
} from '@crawlfleet/model';
import { resolveUrl, strippedParams } from '@crawlfleet/url';
import { type Content, digestOf, gunzipIfPacked } from './content-coding.ts';
import { charsetOf, contentOf, orEmpty, type Body } from './body.ts';
import { robotsRules } from './directives.ts';
import { interstitialSigns } from './interstitials.ts';
import { canonicalFromHeaders, linksFromHeaders } from './link-relations.ts';
import { LinkResolver } from './links.ts';
import { type ListingFormat, listingFormatOf, readListing } from './listings.ts';
import { Markup } from './markup/markup.ts';
import { withAssets } from './read-assets.ts';
import { readHtml, shortHash } from './read-html.ts';
import { ROOT_SEARCH_BYTES } from './sniff.ts';

export type ReadSettings = SettingsAffecting<'reading'>;

/** Before a sitemap or feed, a server may print a stack trace, or one warning for each entry. */
const MAX_WARNING_BYTES = 2 ** 20;

export function readPage(body: Body, kind: UrlKind, settings: ReadSettings): ParsedPage {
  const { capture } = body;
  const format = settings.sitemaps ? listingFormat(body, kind) : null;
  if (format !== null) return readListingPage(capture, format, settings);
  const page = body.isPage
    ? readMarkup(body, settings)
    : withHeaderLinks(readOpaque(capture, body, settings), capture, settings);
  return settings.assets ? withAssets(page, body, strippedParams(settings)) : page;
}

function readMarkup({ capture, bytes, truncated, format, encoding }: Body, settings: ReadSettings): ParsedPage {
  const { charset, source } = encoding;
  const html = readHtml(capture, new Markup(capture.dom ?? bytes, charset, format === 'xhtml'), settings);
  return {
    charset,
    charsetSource: source,
    truncated,
    digest: digestOf(bytes),
    fields: null,
    ...html,
    ...(capture.dom === undefined && interstitialSigns(capture, bytes, html.links)),
  };
}

/** What a document adds to its reading, once it has been converted to HTML. It has no charset, which marks a page. */
export function readConverted(capture: Capture, html: string, settings: ReadSettings): Partial<ParsedPage> {
  const read = readHtml(capture, new Markup(html, 'UTF-8', false), settings);
  const { title, lang, links, linkHints, refusedLinks, textHash } = read;
  return { title, lang, links, linkHints, refusedLinks, textHash };
}

/** Whether `readPage` takes the response for a sitemap or feed. */
export function isListing(body: Body, kind: UrlKind, settings: ReadSettings): boolean {
  return settings.sitemaps && listingFormat(body, kind) !== null;
}

const unpack = ({ bytes }: Content, maxSize: number): Content => orEmpty(() => gunzipIfPacked(bytes, maxSize));

function listingFormat(content: Content, kind: UrlKind): ListingFormat | null {
  const length = kind === 'page' ? ROOT_SEARCH_BYTES : MAX_WARNING_BYTES;
  return listingFormatOf(unpack(content, length).bytes, kind);
}

function readListingPage(capture: Capture, format: ListingFormat, settings: ReadSettings): ParsedPage {
  const content = contentOf(capture, MAX_SITEMAP_BYTES);
  const unpacked = unpack(content, MAX_SITEMAP_BYTES);
  const page = readOpaque(capture, content, settings);
  const truncated = page.truncated || unpacked.truncated;
  // Half a line would be another URL.
  const bytes =
    truncated && format === 'text' ? unpacked.bytes.subarray(0, unpacked.bytes.lastIndexOf(0x0a) + 1) : unpacked.bytes;
  const { charset, source } = charsetOf(capture, bytes, true, settings);
  const listing = page.nofollow
    ? {}
    : readListing(new Markup(bytes, charset, true), format, capture.url, strippedParams(settings));
  return { ...page, ...listing, charset, charsetSource: source, truncated };
}

/** A PDF names its translations in a header, and an API its next page. */
function withHeaderLinks(page: ParsedPage, { url, headers }: Capture, settings: ReadSettings): ParsedPage {
  const references = page.nofollow ? [] : linksFromHeaders(headers, 'page');
  const resolver = new LinkResolver(new URL(url), 'UTF-8', strippedParams(settings));
  const links = new Set(references.flatMap((reference) => resolver.resolve(reference) ?? []));
  return { ...page, links: [...links], refusedLinks: resolver.refused };
}

/** All that can be said without understanding the body. */
function readOpaque(capture: Capture, content: Content, settings: ReadSettings): ParsedPage {
  const stripParam = strippedParams(settings);
  const digest = digestOf(content.bytes);
  const reference = canonicalFromHeaders(capture.headers);
  const canonical = reference === null ? null : resolveUrl(reference, new URL(capture.url), { stripParam });
  return {
    title: null,
    description: null,
    charset: null,
    charsetSource: null,
    links: [],
    sitemaps: [],
    feeds: [],
    assets: [],
    refusedLinks: 0,
    canonical: typeof canonical === 'string' ? canonical : null,
    lang: null,
    ...robotsRules(capture, settings),
    needsJavaScript: false,
    truncated: content.truncated,
    digest,
    textHash: shortHash(digest),
    fields: null,
  };
}
