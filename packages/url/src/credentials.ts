// A seed's credentials are kept as a URL: its userinfo, its origin, and the folder that holds that user's seeds.
import { rootOf } from './scope.ts';

/** Credentials stay with a seed's origin, except that they follow a plain seed to HTTPS, on port 443 or its own. */
export function sharesCredentials(seed: URL, url: URL): boolean {
  if (seed.origin === url.origin) return true;
  const isUpgrade = seed.protocol === 'http:' && url.protocol === 'https:' && seed.hostname === url.hostname;
  return isUpgrade && (url.port === '' || url.port === (seed.port || '80'));
}

/** Adds seeds with userinfo to one origin's credentials. Each user has one entry, with the last password, newest first. */
export function mergeCredentials(stored: string[], seeds: string[]): string[] {
  const byUser = new Map(stored.toReversed().map((entry) => [new URL(entry).username, entry]));
  for (const seed of seeds) {
    const url = new URL(seed.slice(0, seed.indexOf('/', 'https://'.length)) + rootOf(seed).folder);
    const earlier = byUser.get(url.username);
    if (earlier) url.pathname = commonFolder(url.pathname, new URL(earlier).pathname);
    byUser.delete(url.username);
    byUser.set(url.username, url.href);
  }
  return [...byUser.values()].reverse();
}

function commonFolder(one: string, other: string): string {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, one.lastIndexOf('/', length - 1) + 1);
}

/** Of several users, the one whose folder holds the URL most closely (RFC 7617 §2.2), and else the first. */
export function credentialsFor(url: URL, seeds: URL[]): URL | undefined {
  const closeness = ({ origin, pathname }: URL): number =>
    (`${url.pathname}/`.startsWith(pathname) ? pathname.length * 2 : 0) + Number(origin === url.origin);
  return seeds.filter((seed) => seed.username || seed.password).sort((a, b) => closeness(b) - closeness(a))[0];
}
