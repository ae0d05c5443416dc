// The Netscape cookie file, as curl, wget and browser extensions write it. No message quotes a cookie.
import { domainOf } from '@crawlfleet/url';
import { parseHostAndPort } from './parse-host.ts';
import { refuse } from './settings-types.ts';
import { counted } from './words.ts';

export interface FileCookie {
  domain: string;
  hasSubdomains: boolean;
  path: string;
  secure: boolean;
  httpOnly: boolean;
  /** In milliseconds since 1970. Null for a session cookie. */
  expires: number | null;
  name: string;
  value: string;
}

const TABBED = /^(\S+)\t(true|false)\t([^\t]*)\t(true|false)\t(-?[\d.]*)\t([^\t]*)(?:\t([^\t]*))?\t*$/i;
// Copying from a terminal turns the tabs into spaces.
const SPACED = /^(\S+)\s+(true|false)\s+(\/\S*)\s+(true|false)\s+(-?[\d.]+)\s+(\S+)(?:\s+(\S.*)?)?$/i;
const HTTP_ONLY = /^#HttpOnly_/i;
const FIELDS = 'domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between them';

export function readCookieFile(text: string): FileCookie[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trimStart().replace(HTTP_ONLY, '');
    if (line === '' || line.startsWith('#')) return [];
    return [{ ...readLine(line, index + 1), httpOnly: HTTP_ONLY.test(raw.trimStart()) }];
  });
}

function readLine(line: string, number: number): Omit<FileCookie, 'httpOnly'> {
  const [, domain, subdomains = '', path, secure = '', expiry, name = '', value = ''] =
    TABBED.exec(line) ?? SPACED.exec(line) ?? [];
  if (domain === undefined) refuse(`Line ${number} is not a cookie in Netscape's format: ${FIELDS}.`);
  if (/[\0-\x1f\x7f\ufffd]/.test(name + value)) refuse(`Line ${number} has a control character, or is not UTF-8.`);
  return {
    domain: readDomain(domain, number),
    hasSubdomains: subdomains.toUpperCase() === 'TRUE',
    path: path || '/',
    secure: secure.toUpperCase() === 'TRUE',
    expires: Number(expiry) > 0 ? Math.min(Math.floor(Number(expiry)) * 1000, 8.64e15) : null,
    name,
    value: value.trim(),
  };
}

/** wget adds a port, which plays no part in cookies (RFC 6265 §8.5). */
function readDomain(text: string, number: number): string {
  try {
    return parseHostAndPort(text.replace(/^\./, '')).host;
  } catch {
    return refuse(`Line ${number} does not start with a domain.`);
  }
}

/** Checks a file's text, and returns its live cookies in the same format. */
export function parseCookieFile(text: string): string {
  if (/^\s*[[{]\s*["{]/.test(text)) refuse("This is JSON. Export the cookies in Netscape's format, as cookies.txt.");
  const cookies = readCookieFile(text);
  if (cookies.length === 0) refuse('The file holds no cookie.');
  const live = cookies.filter(({ expires }) => expires === null || expires > Date.now());
  if (live.length === 0) refuse('Every cookie in the file has expired. Sign in, and save it again.');
  const flag = (isSet: boolean): string => (isSet ? 'TRUE' : 'FALSE');
  const lines = live.map(({ domain, hasSubdomains, path, secure, httpOnly, expires, name, value }) =>
    [
      httpOnly ? `#HttpOnly_${domain}` : domain,
      flag(hasSubdomains),
      path,
      flag(secure),
      (expires ?? 0) / 1000,
      name,
      value,
    ].join('\t'),
  );
  return `${lines.join('\n')}\n`;
}

export function countCookies(text: string): string {
  return counted(text.split('\n').length - 1, 'cookie');
}

/** The domains whose cookies reach a host: itself, and each parent up to its registrable domain. */
export function cookieDomainsOf(host: string): string[] {
  const [labels, { length }] = [host.split('.'), domainOf(host)];
  return labels.map((_, index) => labels.slice(index).join('.')).filter((domain) => domain.length >= length);
}

export function fileCookiesFor(host: string, cookies: FileCookie[]): FileCookie[] {
  const domains = cookieDomainsOf(host);
  return cookies.filter(({ domain, hasSubdomains }) => (hasSubdomains ? domains.includes(domain) : domain === host));
}
