import { hash } from 'node:crypto';
import { readCookieFile, type FileCookie, type Settings } from '@crawlfleet/model';

/** The cookies that the user gave a crawl. */
export interface GivenCookies {
  /** From --cookie and a Cookie header, for the seeds' origins. */
  pairs: string[];
  file: FileCookie[];
  /** Tells them from those that were given before. Empty if there are none. */
  digest: string;
}

const cache = new WeakMap<Settings, GivenCookies>();

export function givenCookiesOf(settings: Settings): GivenCookies {
  let given = cache.get(settings);
  if (!given) {
    const inHeaders = settings.header.flatMap((line) => /^cookie:\s*(.*)/i.exec(line)?.[1]?.split(/;\s*/) ?? []);
    const pairs = [...inHeaders.filter(Boolean), ...settings.cookie];
    // A mark alone is no reason to replace cookies that a site has renewed.
    const text = pairs.join(';') + (settings.cookieFile ?? '').replaceAll('#HttpOnly_', '');
    given = { pairs, file: readCookieFile(settings.cookieFile ?? ''), digest: text && hash('sha1', text).slice(0, 8) };
    cache.set(settings, given);
  }
  return given;
}

export function cookieNameOf(pair: string): string | undefined {
  return pair.split('=', 1)[0];
}
