// Registers the multi-byte encoders that percentEncodeAfterEncoding needs; their tables load on first use.
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { isEscapedRepeatedly } from './growing-urls.ts';

export const MAX_URL_BYTES = 8192;
// RFC 1035 §2.3.4.
const MAX_HOST_LENGTH = 253;
const MAX_LABEL_LENGTH = 63;
// Escapes and dot segments can shrink a reference, so it may be longer than its URL; punycode's cost is quadratic.
const MAX_REFERENCE_LENGTH = 3 * MAX_URL_BYTES;

export interface UrlRefusal {
  code: 'not_a_url' | 'not_http' | 'url_too_long' | 'host_too_long';
  message: string;
}

export interface UrlOptions {
  /** The charset of the page that holds the link. */
  charset?: string;
  /** Query parameters to remove. A name that ends in `*` is a prefix, and `name=value` stands for that value only. */
  stripParam?: string[];
  /** Keeps a fragment such as `#/path` or `#!path`, by which an app names its pages. */
  keepsRoute?: boolean;
  /** Parameters to remove from such a route, beside those of `stripParam`. */
  stripRouteParam?: string[];
}

const NOT_A_URL: UrlRefusal = { code: 'not_a_url', message: 'This is not a valid URL.' };
const NOT_HTTP: UrlRefusal = { code: 'not_http', message: 'Only http and https URLs can be crawled.' };
const URL_TOO_LONG: UrlRefusal = { code: 'url_too_long', message: 'The URL is longer than 8,192 bytes.' };
const HOST_TOO_LONG: UrlRefusal = {
  code: 'host_too_long',
  message: 'The host name is longer than DNS allows: 253 characters in all, and 63 between dots.',
};

/**
 * The normal form of a link: WHATWG parsing, no userinfo, no fragment unless asked, and escapes as in RFC 3986 §6.2.2.
 * It is ASCII, its own normal form, and names the resource that the link named.
 */
export function resolveUrl(reference: string, base?: URL, options: UrlOptions = {}): string | UrlRefusal {
  if (reference.length > MAX_REFERENCE_LENGTH && withoutFragment(reference).length > MAX_REFERENCE_LENGTH) {
    return /^\s*(?!https?:)[a-z]+:/i.test(reference) ? NOT_HTTP : URL_TOO_LONG;
  }
  const url = URL.parse(options.charset ? withQueryIn(options.charset, reference) : reference, base?.href);
  if (!url) return NOT_A_URL;
  let href = url.href;
  if (!href.startsWith('http:') && !href.startsWith('https:')) return NOT_HTTP;
  if (href.length > MAX_LABEL_LENGTH && isTooLongForDns(url.hostname)) return HOST_TOO_LONG;
  if (href.includes('/.')) href = withoutDotSegments(url);
  href = withoutFragment(href);
  if (href.includes('@')) href = withoutUserinfo(href);
  if (href.includes('%')) href = normalizeEscapes(href);
  if (options.stripParam?.length) href = withoutParameters(href, options.stripParam);
  if (options.keepsRoute) href += normalRoute(url.hash, options);
  return href.length > MAX_URL_BYTES ? URL_TOO_LONG : href;
}

/** Empty for any other fragment, and for `#/`, which an app shows without a route too. */
function normalRoute(fragment: string, { stripParam = [], stripRouteParam = [] }: UrlOptions): string {
  if (!/^#[/!]/.test(fragment)) return '';
  // A second `#` names a place within the route's page.
  const route = withoutParameters(normalizeEscapes(withoutFragment(fragment.slice(1))), [
    ...stripParam,
    ...stripRouteParam,
  ]);
  return /^!?\/?$/.test(route) ? '' : `#${route}`;
}

/** A URL's hash route with its `#`, or an empty string. */
export function routeOf(normalUrl: string): string {
  return normalUrl.slice(withoutFragment(normalUrl).length);
}

/** A redirect's target. Node gives header bytes as Latin-1; browsers escape them as they are, whatever the charset. */
export function resolveLocation(header: string, base: string, options: UrlOptions = {}): string | UrlRefusal {
  const escaped = header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  if (escaped.trim() === '') return NOT_A_URL;
  // RFC 9110 §10.2.2: a target without a fragment inherits that of the request.
  const route = routeOf(base);
  const reference = escaped.includes('#') ? escaped : escaped.trimEnd() + route;
  return resolveUrl(reference, new URL(base), { stripParam: options.stripParam, keepsRoute: route !== '' });
}

// `me:password@host` or `token@host/`, but no e-mail address. A URL parser would take `me:` for a scheme.
const STARTS_WITH_USERINFO = /^(?!(?:https?|mailto):)[^\s/?#:@[]*(?::(?!\d*[/?#])[^@]*@|@[^\s/]*\/)/i;

/** The normal form of a URL as a person types it. Without a scheme it gets `http://`, if it starts with a host. */
export function parseSeed(text: string, options: UrlOptions = {}): string | UrlRefusal {
  const typed = text.trim();
  if (/[\t\r\n]|\shttps?:\/\//i.test(typed)) {
    return { code: 'not_a_url', message: 'This is more than one URL; give each on its own.' };
  }
  const isWhole = hasScheme(typed);
  const address = isWhole ? typed : typed.replace(/^\/\//, '');
  if (STARTS_WITH_USERINFO.test(address)) {
    return { code: 'not_a_url', message: 'Add http:// or https:// before the user name.' };
  }
  if (!isWhole && !startsWithHost(address)) {
    return { code: 'not_a_url', message: 'This is not a URL; write one such as https://example.org/.' };
  }
  const url = resolveUrl(isWhole ? address : `http://${address}`, undefined, options);
  // The URL standard allows hosts such as `a,b` and `a..b`, which no resolver knows.
  return typeof url === 'string' && !/^(?:\[.+\]|[\w-]+(?:\.[\w-]+)*\.?)$/.test(hostOf(url)) ? NOT_A_URL : url;
}

export function hasScheme(typed: string): boolean {
  return /^[a-z][a-z\d+-]*:(?!\d+(?:[/?#]|$))|^(?:tel|sms):/i.test(typed);
}

/** Tells `example.org`, `localhost` and `wiki:8080` from a word, a number, a file's path or an e-mail address. */
function startsWithHost(address: string): boolean {
  const authority = address.split(/[/?#]/, 1)[0] ?? '';
  if (/[@\s\\]/.test(authority)) return false;
  if (/^[\d.:]+$/.test(authority)) return /^\d+(?:\.\d+){3}(?::\d+)?$/.test(authority);
  return /^localhost$|^\[|.:\d+$|[^.][.。][^.]{2}/i.test(authority);
}

/** The hostname, without a port. An IPv6 address keeps its brackets. */
export function hostOf(normalUrl: string): string {
  const authority = hostAndPortOf(normalUrl);
  const colon = authority.lastIndexOf(':');
  return colon === -1 || authority.endsWith(']') ? authority : authority.slice(0, colon);
}

/** Scheme, host and port, without userinfo or a final slash. */
export function originOf(normalUrl: string): string {
  return normalUrl.slice(0, normalUrl.indexOf('/') + 2) + hostAndPortOf(normalUrl);
}

function hostAndPortOf(normalUrl: string): string {
  const authority = normalUrl.slice(normalUrl.indexOf('/') + 2, pathStart(normalUrl));
  return authority.slice(authority.indexOf('@') + 1);
}

function pathStart(normalUrl: string): number {
  return normalUrl.indexOf('/', 'https://'.length);
}

/** A URL of any scheme, valid or not, as it may be logged. */
export function withoutPassword(anyUrl: string): string {
  // A password with a bare `/`, `?` or `#` makes a URL invalid, and that is when it is most likely to be shown.
  const userinfo = URL.parse(anyUrl)?.host ? /^([^/]*\/\/[^/?#:]*):[^/?#]*@/ : /^((?:[^/]*\/\/)?[^/?#:]*):(?!\/\/).*@/s;
  return anyUrl.replace(userinfo, '$1:***@').replace(/([?&](?:ssl)?password=)[^&#]*/gi, '$1***');
}

/** For an absolute URL as a URL parser writes it. */
export function withoutUserinfo(href: string): string {
  return href.includes('@') ? href.replace(/^([a-z]+:\/\/)[^/?#]*@/, '$1') : href;
}

const MAX_NAME_REPEATS = 3;
// Dates, versions and map tiles repeat numbers legitimately.
const MAX_NUMBER_REPEATS = 8;

/** Whether a path looks like the work of a relative link that resolves one level deeper, or is escaped again, on each visit. */
export function hasRepeatingPath(normalUrl: string): boolean {
  const query = normalUrl.indexOf('?');
  const path = normalUrl.slice(pathStart(normalUrl) + 1, query === -1 ? undefined : query);
  if (isEscapedRepeatedly(path)) return true;
  const segments = path.split('/');
  if (segments.length <= MAX_NAME_REPEATS) return false;
  const counts = new Map<string, number>();
  for (const segment of segments) {
    const count = (counts.get(segment) ?? 0) + 1;
    if (count > MAX_NAME_REPEATS && (count > MAX_NUMBER_REPEATS || !/^\d*$/.test(segment))) return true;
    counts.set(segment, count);
  }
  return false;
}

export function withoutFragment(text: string): string {
  const hash = text.indexOf('#');
  return hash === -1 ? text : text.slice(0, hash);
}

function isTooLongForDns(host: string): boolean {
  if (host.length <= MAX_LABEL_LENGTH) return false;
  const name = host.replace(/\.$/, '');
  return name.length > MAX_HOST_LENGTH || name.split('.').some((label) => label.length > MAX_LABEL_LENGTH);
}

/** Node 20 leaves `/a/.b/../c` as it is, but resolves it when the dots are escaped. */
function withoutDotSegments(url: URL): string {
  url.pathname = url.pathname.replaceAll('/.', '/%2e');
  return url.href;
}

/** URL Standard, "query state": only the query takes the page's charset, and UTF-16 pages use UTF-8. */
function withQueryIn(charset: string, reference: string): string {
  if (charset === 'UTF-8' || !/[\u0080-\uffff]/.test(reference)) return reference;
  const encoding = normalizeEncoding(charset);
  if (!encoding || encoding === 'replacement' || encoding.startsWith('utf-')) return reference;
  const start = reference.indexOf('?') + 1;
  const end = withoutFragment(reference).length;
  if (start === 0 || start > end) return reference;
  const query = reference.slice(start, end).replace(/[\t\n\r]/g, '');
  const trimmed = end === reference.length ? query.replace(/(?<! ) +$/, '') : query;
  return reference.slice(0, start) + percentEncodeAfterEncoding(encoding, trimmed, ` "#'<>`) + reference.slice(end);
}

function normalizeEscapes(href: string): string {
  return href.replace(/%[\da-f]{2}/gi, (escape: string, offset: number) => {
    const character = String.fromCharCode(parseInt(escape.slice(1), 16));
    // After a stray `%`, decoding could spell a new escape: `%%34%31` would become `%41`.
    const decodes = /[\w.~-]/.test(character) && href[offset - 1] !== '%' && href[offset - 2] !== '%';
    return decodes ? character : escape.toUpperCase();
  });
}

function withoutParameters(href: string, names: string[]): string {
  const mark = href.indexOf('?');
  if (mark === -1) return href;
  const pairs = href.slice(mark + 1).split('&');
  const kept = pairs.filter((pair) => !isNamed(pair, names));
  if (kept.length === pairs.length) return href;
  const query = kept.join('&');
  return href.slice(0, mark) + (query && `?${query}`);
}

function isNamed(pair: string, names: string[]): boolean {
  const written = pair.split('=', 1)[0] ?? '';
  const name = written.includes('%') ? ([...new URLSearchParams(written).keys()][0] ?? '') : written;
  return names.some((wanted) =>
    wanted.endsWith('*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted || pair === wanted,
  );
}
