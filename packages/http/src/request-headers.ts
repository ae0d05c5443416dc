import { headerValues, isSafeMethod, userAgentOf, type Header, type Settings } from '@crawlfleet/model';
import { credentialsFor, sharesCredentials } from '@crawlfleet/url';
import type { FetchRequest } from './fetch-types.ts';
import { cookieNameOf, givenCookiesOf } from './given-cookies.ts';
import { basicAuthorizationOf } from './proxy.ts';

/** The headers that follow from a crawl's settings alone. */
export interface CrawlHeaders {
  usual: Header[];
  /** From --header, without Cookie. */
  custom: Header[];
  customNames: Set<string>;
  cookies: string[];
}

export interface RequestHeaders {
  /** May be stored and shown. */
  open: Header[];
  secret: Header[];
}

const SENDABLE = /^[\t\x20-\x7e\x80-\xff]+$/;
/** A page's script or browser has no say in these: they frame the request, or name the crawler. */
const CLIENT_HEADERS =
  /^(?:host|connection|keep-alive|te|trailer|upgrade|expect|transfer-encoding|content-length|accept-encoding|cookie|user-agent|sec-ch-.*|proxy-.*)$/i;

export function crawlHeadersOf(settings: Settings): CrawlHeaders {
  const given = settings.header.map((line): Header => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon), line.slice(colon + 1).trim()];
  });
  const isCookie = ([name]: Header): boolean => name.toLowerCase() === 'cookie';
  const custom = given.filter((header) => !isCookie(header));
  return {
    usual: [
      ['User-Agent', userAgentOf(settings)],
      ['Accept', 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8'],
      ['Accept-Encoding', 'gzip, deflate, br'],
      ['Connection', 'keep-alive'],
    ],
    custom,
    customNames: new Set(custom.map(([name]) => name.toLowerCase())),
    cookies: givenCookiesOf(settings).pairs,
  };
}

export function requestHeadersOf(request: FetchRequest, url: URL, crawl: CrawlHeaders): RequestHeaders {
  const { validators, seedOrigins, fromPage } = request;
  const seeds = seedOrigins.map((origin) => new URL(origin)).filter((seed) => sharesCredentials(seed, url));
  const getsCredentials = seeds.length > 0;
  let open: Header[] = [['Host', url.host], ...crawl.usual];
  if (fromPage) open = withPageHeaders(open, fromPage);
  // Validators come from the site, and a lenient parser lets through what may not be sent.
  if (validators?.etag && SENDABLE.test(validators.etag)) open.push(['If-None-Match', validators.etag]);
  if (validators?.lastModified && SENDABLE.test(validators.lastModified)) {
    open.push(['If-Modified-Since', validators.lastModified]);
  }

  let secret = (fromPage?.secretHeaders ?? []).filter(([name]) => !CLIENT_HEADERS.test(name));
  // Only a rendered page's script can ask for a URL with userinfo of its own.
  const authorization = basicAuthorizationOf(url) ?? basicAuthorizationOf(credentialsFor(url, seeds) ?? url);
  if (authorization && headerValues([...open, ...secret], 'authorization').length === 0) {
    secret.push(['Authorization', authorization]);
  }
  if (getsCredentials && crawl.custom.length > 0) {
    const isKept = ([name]: Header): boolean => !crawl.customNames.has(name.toLowerCase());
    open = open.filter(isKept);
    secret = [...secret.filter(isKept), ...crawl.custom];
  }

  let pairs = request.cookies?.pairsFor(url) ?? [];
  if (fromPage) pairs = withPageCookies(pairs, fromPage);
  if (getsCredentials && crawl.cookies.length > 0) {
    // A site that rotates a session's cookie expects the new value.
    const renewed = new Set(pairs.map(cookieNameOf));
    pairs.push(...crawl.cookies.filter((pair) => !renewed.has(cookieNameOf(pair))));
  } else if (seedOrigins.length > 0 && crawl.cookies.length > 0) {
    // That new value is as secret as the one that was given.
    const given = new Set(crawl.cookies.map(cookieNameOf));
    pairs = pairs.filter((pair) => !given.has(cookieNameOf(pair)));
  }
  const fromFile = request.cookies?.filePairsFor(url) ?? [];
  pairs.push(...fromFile.filter((pair) => !pairs.some((sent) => cookieNameOf(sent) === cookieNameOf(pair))));
  if (pairs.length > 0) secret.push(['Cookie', pairs.join('; ')]);
  return { open, secret };
}

function withPageHeaders(usual: Header[], { method, headers, body }: NonNullable<FetchRequest['fromPage']>): Header[] {
  const own = headers.filter(([name]) => !CLIENT_HEADERS.test(name));
  if (body || !isSafeMethod(method)) own.push(['Content-Length', String(body?.length ?? 0)]);
  return [...usual.filter(([name]) => headerValues(own, name.toLowerCase()).length === 0), ...own];
}

/** The browser's cookies are the newer ones, since a script may have set or deleted them. */
function withPageCookies(
  pairs: string[],
  { headers, browserCookies }: NonNullable<FetchRequest['fromPage']>,
): string[] {
  const own = headerValues(headers, 'cookie').flatMap((value) => Buffer.from(value).toString('latin1').split(/;\s*/));
  const names = new Set(own.map(cookieNameOf));
  const others = pairs.filter((pair) => !names.has(cookieNameOf(pair)) && !browserCookies?.has(pair));
  return [...others, ...own.filter((pair) => SENDABLE.test(pair))];
}
