import { isUtf8 } from 'node:buffer';
import { cookieDomainsOf, DEFAULT_SETTINGS, fileCookiesFor, type Settings } from '@crawlfleet/model';
import { sharesCredentials } from '@crawlfleet/url';
import { Cookie, defaultPath, pathMatch } from 'tough-cookie';
import { cookieNameOf, givenCookiesOf, type GivenCookies } from './given-cookies.ts';

interface StoredCookie {
  /** `name=value`, as it is sent. */
  pair: string;
  name: string;
  path: string;
  secure: boolean;
  expires: number | null;
  httpOnly?: boolean;
  /** Only a browser heeds it. */
  sameSite?: string;
  /** The digest of the cookies that the user had given when it was set. */
  given?: string;
  /** Its Domain is not known, so one that is set for a domain replaces it. */
  mayBeShared?: true;
  /** Only a cookie that other hosts share has these. */
  domain?: string;
  setAt?: number;
}

type ByDomain<Value> = Record<string, Record<string, Value>>;

// RFC 6265 §6.1 asks for the first two. The total keeps a host's row and its Cookie header small.
const MAX_COOKIES = 50;
const MAX_COOKIE_BYTES = 4096;
const MAX_TOTAL_BYTES = 16_384;

/** What browsers trust as they do HTTPS (Secure Contexts §3.1). Our resolver never asks DNS for these names. */
const LOOPBACK_HOST = /(?:^|\.)localhost\.?$|^127(?:\.\d+){3}$|^\[::1\]$/;

/** The cookies that reach one host in one crawl (RFC 6265): its own, and those that it shares with its domain. */
export class HostCookies {
  /** Counts the responses that changed them. */
  version = 0;
  readonly #given: GivenCookies;
  readonly #storedShared: ByDomain<string>;
  /** In both, the least recently set comes first. */
  #own: StoredCookie[];
  #shared: StoredCookie[];
  #fromFile: StoredCookie[] | undefined;

  constructor(stored: string | null, shared: ByDomain<string> = {}, settings: Settings = DEFAULT_SETTINGS) {
    this.#given = givenCookiesOf(settings);
    this.#storedShared = shared;
    // What the site set for an earlier session must not take the place of the cookies that were given since.
    const isCurrent = ({ given }: StoredCookie): boolean => given === this.#given.digest;
    this.#own = (JSON.parse(stored ?? '[]') as StoredCookie[]).filter(isCurrent);
    const all = Object.values(shared).flatMap((cookies) => Object.values(cookies));
    const current = all.map((text) => JSON.parse(text) as StoredCookie).filter(isCurrent);
    this.#shared = withinLimits(current.sort((a, b) => (a.setAt ?? 0) - (b.setAt ?? 0)));
  }

  /** Of those that the site has set, for any path. */
  get isEmpty(): boolean {
    return ![...this.#own, ...this.#shared].some(isLive);
  }

  clear(): void {
    [this.#own, this.#shared] = [[], []];
  }

  /** The host's own cookies. */
  serialize(): string | null {
    const live = this.#own.filter(isLive);
    return live.length > 0 ? JSON.stringify(live) : null;
  }

  /** The shared cookies that were set, and as null those that are gone. Other hosts may be changing the rest. */
  sharedChanges(): ByDomain<string | null> {
    const changes = new Map<string, Record<string, string | null>>();
    for (const [domain, cookies] of Object.entries(this.#storedShared)) {
      changes.set(domain, Object.fromEntries(Object.keys(cookies).map((key) => [key, null])));
    }
    for (const cookie of this.#shared.filter(isLive)) {
      const [{ domain = '', name, path }, text] = [cookie, JSON.stringify(cookie)];
      const [cookies, key] = [changes.get(domain) ?? {}, `${name};${path}`];
      if (this.#storedShared[domain]?.[key] === text) delete cookies[key];
      else cookies[key] = text;
      changes.set(domain, cookies);
    }
    return Object.fromEntries(changes);
  }

  /** The `name=value` pairs for a request, longest path first. */
  pairsFor(url: URL): string[] {
    return pairsOf([...this.#own, ...this.#shared], url);
  }

  /** The same, of --cookie-file. */
  filePairsFor(url: URL): string[] {
    return this.#given.file.length === 0 ? [] : pairsOf(this.#fileCookiesFor(url), url);
  }

  #fileCookiesFor({ hostname }: URL): StoredCookie[] {
    return (this.#fromFile ??= fileCookiesFor(hostname, this.#given.file).map((cookie) => {
      const { name, value, path, secure, httpOnly, expires, domain, hasSubdomains } = cookie;
      const pair = Buffer.from(name === '' ? value : `${name}=${value}`).toString('latin1');
      return { pair, name, path, secure, httpOnly, expires, domain: hasSubdomains ? domain : undefined };
    }));
  }

  /**
   * The Set-Cookie values that give a page's browser the cookies that scripts may see, of every path. As in a request,
   * --cookie is only for the seeds' origins, and what the site has set takes the place of what the user gave.
   */
  setCookiesFor(page: URL, seedOrigins: string[] = []): string[] {
    const getsCredentials = seedOrigins.some((origin) => sharesCredentials(new URL(origin), page));
    const secure = page.protocol === 'https:';
    const given = (getsCredentials ? this.#given.pairs : []).map((pair): StoredCookie => {
      return { pair, name: cookieNameOf(pair) ?? '', path: '/', secure, httpOnly: false, expires: null };
    });
    const set = [...this.#own, ...this.#shared].filter(
      ({ name }) => getsCredentials || seedOrigins.length === 0 || !this.#isGiven(name),
    );
    const cookies: StoredCookie[] = [];
    for (const source of [set, given, this.#fileCookiesFor(page)]) {
      const names = new Set(cookies.map(({ name }) => name));
      cookies.push(...source.filter((cookie) => isSentTo(cookie, page) && !names.has(cookie.name)));
    }
    return (
      cookies
        .filter(isForScripts)
        // A Path cannot hold a semicolon. Such a cookie has its page's folder, so other pages there give it the same.
        .filter(({ path }) => !path.includes(';') || path === defaultPath(page.pathname))
        .map(setCookieOf)
    );
  }

  /** A response's Set-Cookie value as a browser may be shown it, if at all. A renewed --cookie stays with its host. */
  forScripts(setCookie: string, url: URL): string | null {
    const cookie = parseCookie(setCookie, url);
    if (cookie === null || !isForScripts(cookie)) return null;
    return this.#isGiven(cookie.name) ? setCookieOf({ ...cookie, domain: undefined }) : setCookie;
  }

  #isGiven(name: string): boolean {
    return this.#given.pairs.some((pair) => cookieNameOf(pair) === name);
  }

  /** Takes a response's Set-Cookie values. True if a later request may differ; a renewed lifetime alone is no change. */
  store(setCookies: string[], url: URL): boolean {
    const before = this.#fingerprint();
    for (const header of setCookies.slice(-2 * MAX_COOKIES)) {
      const cookie = parseCookie(header, url);
      if (cookie) this.#add({ ...cookie, given: this.#given.digest });
    }
    [this.#own, this.#shared] = [withinLimits(this.#own), withinLimits(this.#shared)];
    const hasChanged = this.#fingerprint() !== before;
    if (hasChanged) this.version += 1;
    return hasChanged;
  }

  #add({ domain, ...cookie }: StoredCookie): void {
    const isOther = ({ name, path }: StoredCookie): boolean => name !== cookie.name || path !== cookie.path;
    // A renewed --cookie is as secret as the one that was given, so it stays with its host.
    if (domain === undefined || this.#isGiven(cookie.name)) {
      this.#own = [...this.#own.filter(isOther), cookie];
      return;
    }
    this.#own = this.#own.filter((each) => !each.mayBeShared || isOther(each));
    this.#shared = this.#shared.filter((each) => each.domain !== domain || isOther(each));
    this.#shared.push({ ...cookie, domain, setAt: Date.now() });
  }

  #fingerprint(): string {
    return [...this.#own, ...this.#shared]
      .filter(isLive)
      .map(({ pair, path, secure, domain }) => `${pair};${path};${secure};${domain}`)
      .sort()
      .join('\n');
  }
}

function isLive({ expires }: StoredCookie): boolean {
  return expires === null || expires > Date.now();
}

/** Of a value that is not UTF-8, the browser would hand back other bytes than the site's. */
function isForScripts({ httpOnly, pair }: StoredCookie): boolean {
  return httpOnly === false && isUtf8(Buffer.from(pair, 'latin1'));
}

function isSentTo(cookie: StoredCookie, { protocol, hostname }: URL): boolean {
  return isLive(cookie) && (!cookie.secure || protocol === 'https:' || LOOPBACK_HOST.test(hostname));
}

function withinLimits(cookies: StoredCookie[]): StoredCookie[] {
  let bytes = 0;
  return cookies
    .filter(isLive)
    .slice(-MAX_COOKIES)
    .reverse()
    .filter(({ pair, path }) => (bytes += pair.length + path.length) <= MAX_TOTAL_BYTES)
    .reverse();
}

function pairsOf(cookies: StoredCookie[], url: URL): string[] {
  return cookies
    .filter((cookie) => isSentTo(cookie, url) && pathMatch(url.pathname, cookie.path))
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ pair }) => pair);
}

function setCookieOf({ pair, path, domain, secure, sameSite, expires }: StoredCookie): string {
  const parts = [
    pair,
    !path.includes(';') && `Path=${path}`,
    domain && `Domain=${domain}`,
    expires !== null && `Max-Age=${Math.ceil((expires - Date.now()) / 1000)}`,
    sameSite && `SameSite=${sameSite}`,
    secure && 'Secure',
  ];
  return parts.filter(Boolean).join('; ');
}

function parseCookie(header: string, url: URL): StoredCookie | null {
  if (header.length > 2 * MAX_COOKIE_BYTES || /[\0-\x08\n-\x1f\x7f]/.test(header)) return null;
  const cookie = Cookie.parse(header, { loose: true });
  if (!cookie || cookie.key.length + cookie.value.length > MAX_COOKIE_BYTES) return null;
  if (cookie.domain && !`.${url.hostname}`.endsWith(`.${cookie.domain}`)) return null;
  const expires = cookie.expiryTime(new Date()) ?? Infinity;
  return {
    pair: cookie.cookieString(),
    name: cookie.key,
    path: cookie.path?.startsWith('/') ? cookie.path : defaultPath(url.pathname),
    secure: cookie.secure,
    httpOnly: cookie.httpOnly,
    sameSite: cookie.sameSite,
    expires: expires === Infinity ? null : expires,
    // A cookie for a public suffix, such as co.uk, stays with its host.
    domain: cookie.domain && cookieDomainsOf(url.hostname).includes(cookie.domain) ? cookie.domain : undefined,
  };
}
