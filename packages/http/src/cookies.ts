import { createRequire } from 'node:module';
import type * as ToughCookie from 'tough-cookie';

interface StoredCookie {
  /** `name=value`, as it is sent. */
  pair: string;
  name: string;
  path: string;
  secure: boolean;
  expires: number | null;
}

// RFC 6265 §6.1 asks for the first two. The total keeps a host's row and its Cookie header small.
const MAX_COOKIES = 50;
const MAX_COOKIE_BYTES = 4096;
const MAX_TOTAL_BYTES = 16_384;

let library: typeof ToughCookie | undefined;

function toughCookie(): typeof ToughCookie {
  return (library ??= createRequire(import.meta.url)('tough-cookie') as typeof ToughCookie);
}

/** One host's cookies in one crawl (RFC 6265). They go back to that host alone, whatever their Domain says. */
export class HostCookies {
  /** The least recently set comes first. */
  #cookies: StoredCookie[];

  constructor(stored: string | null) {
    this.#cookies = stored === null ? [] : (JSON.parse(stored) as StoredCookie[]);
  }

  serialize(): string | null {
    const live = this.#live();
    return live.length > 0 ? JSON.stringify(live) : null;
  }

  /** The `name=value` pairs for a request, longest path first. */
  pairsFor(url: URL): string[] {
    if (this.#cookies.length === 0) return [];
    const { pathMatch } = toughCookie();
    return this.#live()
      .filter(({ path, secure }) => pathMatch(url.pathname, path) && (!secure || url.protocol === 'https:'))
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ pair }) => pair);
  }

  /** Takes a response's Set-Cookie values. True if a later request may differ; a renewed lifetime alone is no change. */
  store(setCookies: string[], url: URL): boolean {
    const before = this.#fingerprint();
    for (const header of setCookies.slice(-2 * MAX_COOKIES)) {
      const cookie = parseCookie(header, url);
      if (!cookie) continue;
      this.#cookies = this.#cookies.filter(({ name, path }) => name !== cookie.name || path !== cookie.path);
      this.#cookies.push(cookie);
    }
    let bytes = 0;
    this.#cookies = this.#live()
      .slice(-MAX_COOKIES)
      .reverse()
      .filter(({ pair, path }) => (bytes += pair.length + path.length) <= MAX_TOTAL_BYTES)
      .reverse();
    return this.#fingerprint() !== before;
  }

  #live(): StoredCookie[] {
    const now = Date.now();
    return this.#cookies.filter(({ expires }) => expires === null || expires > now);
  }

  #fingerprint(): string {
    return this.#live()
      .map(({ pair, path, secure }) => `${pair};${path};${secure}`)
      .sort()
      .join('\n');
  }
}

function parseCookie(header: string, url: URL): StoredCookie | null {
  if (header.length > 2 * MAX_COOKIE_BYTES || /[\0-\x08\n-\x1f\x7f]/.test(header)) return null;
  const { Cookie, defaultPath } = toughCookie();
  const cookie = Cookie.parse(header, { loose: true });
  if (!cookie || cookie.key.length + cookie.value.length > MAX_COOKIE_BYTES) return null;
  if (cookie.domain && !`.${url.hostname}`.endsWith(`.${cookie.domain}`)) return null;
  const expires = cookie.expiryTime(new Date()) ?? Infinity;
  return {
    pair: cookie.cookieString(),
    name: cookie.key,
    path: cookie.path?.startsWith('/') ? cookie.path : defaultPath(url.pathname),
    secure: cookie.secure,
    expires: expires === Infinity ? null : expires,
  };
}
