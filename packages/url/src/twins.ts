// Twins are URLs that people take for one, and that a crawl must keep apart, since a server may.
import { isTracking } from './tracking.ts';
import { routeOf } from './url.ts';

const INDEX_FILE = /(?<=\/)index\.(?:html?|php)$/;
/** Browsers, mail programs and servers disagree on whether to escape these. */
const PUNCTUATION = /[[\]()|,:;@!$'*^]/g;
const ESCAPED_PUNCTUATION = /%(?:5B|5D|28|29|7C|2C|3A|3B|40|21|24|27|2A|5E)/g;

const escape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
const unescaped = (text: string): string => text.replace(ESCAPED_PUNCTUATION, decodeURIComponent);
const spellings = (text: string): string[] => [
  text,
  unescaped(text),
  text.replace(/[[\]]/g, escape),
  text.replace(PUNCTUATION, escape),
];

const parametersOf = ({ search }: URL): string[] => search.slice(1).split('&').filter(Boolean);
const untracked = (url: URL): string[] => parametersOf(url).filter((pair) => !isTracking(pair));
const stemOf = (path: string): string => path.replace(INDEX_FILE, '').replace(/\/$/, '');
const withoutWww = (host: string): string => host.replace(/^www\./, '');

/** By the words for a difference in it. */
const ASPECTS: Record<string, (url: URL) => unknown> = {
  'its scheme': ({ protocol }) => protocol,
  '"www."': ({ host }) => host.startsWith('www.'),
  'its last slash': ({ pathname }) => pathname.replace(INDEX_FILE, '').endsWith('/'),
  'an index file': ({ pathname }) => INDEX_FILE.exec(pathname)?.[0],
  'tracking parameters': (url) =>
    parametersOf(url)
      .filter((pair) => isTracking(pair))
      .join('&'),
  'the order of its parameters': (url) => untracked(url).map(unescaped).join('&'),
  'which characters are escaped': (url) => [url.pathname, ...untracked(url)].join().match(ESCAPED_PUNCTUATION)?.length,
};

function identityOf(normalUrl: string): string {
  const url = new URL(normalUrl);
  const query = untracked(url).map(unescaped).toSorted().join('&');
  return `${withoutWww(url.host)}${unescaped(stemOf(url.pathname))}?${query}${routeOf(normalUrl)}`;
}

/** A test for these normal forms and their twins. */
export function twinFilter(normalUrls: string[]): (normalUrl: string) => boolean {
  const identities = new Set(normalUrls.map(identityOf));
  return (url) => identities.size > 0 && identities.has(identityOf(url));
}

/** In words, how two normal forms differ. Null unless they are twins. */
export function twinDifferences(one: string, other: string): string[] | null {
  if (identityOf(one) !== identityOf(other)) return null;
  const [a, b] = [new URL(one), new URL(other)];
  return Object.entries(ASPECTS).flatMap(([words, aspect]) => (aspect(a) === aspect(b) ? [] : words));
}

export interface TwinSearch {
  /** The twins that can be spelled out. One with further parameters cannot. */
  urls: string[];
  /** Every twin has one of these hosts, one of these paths, and all these words in its query. */
  hosts: string[];
  paths: string[];
  words: string[];
}

export function twinSearchFor(normalUrl: string): TwinSearch {
  const url = new URL(normalUrl);
  const withAndWithoutWww = (host: string): string[] => [withoutWww(host), `www.${withoutWww(host)}`];
  const stem = stemOf(url.pathname);
  const paths = ['', '/', '/index.html', '/index.htm', '/index.php'].map((end) => stem + end).filter(Boolean);
  const query = untracked(url).join('&');
  const targets = paths.flatMap((path) => [path + url.search, query ? `${path}?${query}` : path]).flatMap(spellings);
  const origins = withAndWithoutWww(url.host).flatMap((host) => [`http://${host}`, `https://${host}`]);
  return {
    urls: origins.flatMap((origin) => [...new Set(targets)].map((target) => origin + target + routeOf(normalUrl))),
    hosts: withAndWithoutWww(url.hostname),
    paths: [...new Set(paths.flatMap(spellings))],
    words: query.replace(/%[\dA-F]{2}/g, ' ').match(/[a-z\d]+/gi) ?? [],
  };
}
