import type { Crawl } from '@crawlfleet/database';
import { UsageError, type Settings } from '@crawlfleet/model';
import { knownUrls, startingUrls } from '@crawlfleet/queries';
import {
  hostOf,
  isSchemeless,
  legacySpellings,
  looksLikeHost,
  originOf,
  parseSeed,
  parseSeedReference,
  requestTagOf,
  rootOf,
  siteOf,
  strippedParams,
  urlParts,
  withoutRequestTag,
  withoutSessionId,
  type UrlParts,
} from '@crawlfleet/url';
import type { Context } from './context.ts';

const IN_QUOTES = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|[“„«‘](.*)[”“»’])[.,;]?$/s;
const RELATIVE_PATH = /^[^\s:@/?#]+(?:[/?]\S*)?$/;
const MAX_PLACES_FOR_PATH = 20;

/** The normal form of a URL as a person types it, under a crawl's settings. */
export function parseUrl(
  typed: string,
  { stripParam = [], keepTrackingParams = true, render = 'never' }: Partial<Settings> = {},
  field = 'url',
): string {
  const url = parseSeed(typed, {
    stripParam: strippedParams({ stripParam, keepTrackingParams }),
    keepsRoute: render !== 'never',
  });
  if (typeof url === 'string') return url + requestTagOf(typed.trim());
  throw new UsageError(url.code, url.message, field);
}

export interface TypedUrl {
  url: string;
  /** Whether the crawl has seen `url`. */
  isKnown: boolean;
  /** All that the text may mean, as a link would spell it. */
  readings: string[];
}

/**
 * The URL that a person means. It may be in quotes, lack its scheme, be a path on a seed's site, or show as letters
 * what its site escapes in a legacy charset.
 */
export async function findTypedUrl(context: Context, crawl: Crawl, typed: string, field = 'url'): Promise<TypedUrl> {
  const text = (IN_QUOTES.exec(typed.trim())?.slice(1).join('') ?? typed).trim();
  const [likely, unlikely = []] = await readingsOf(context, crawl, text, field);
  // Seeds and the targets of redirects keep their session IDs, and links do not.
  const asLink = (url: string): string =>
    crawl.settings.keepSessionIds ? url : withoutSessionId(withoutRequestTag(url)) + requestTagOf(url);
  const readings = likely.map(asLink);
  const [first] = readings;
  if (first === undefined) throw new UsageError('not_a_url', 'The crawl has no seed to look for this path at.', field);
  const bestKnown = async (urls: string[]): Promise<string | undefined> => {
    if (urls.length === 0) return undefined;
    const known = await knownUrls(context.database, crawl.id, [...urls, ...urls.map(asLink)]);
    return ((urls.length > 1 ? known.find(({ isDone }) => isDone) : undefined) ?? known[0])?.url;
  };
  const meant =
    (await bestKnown(likely)) ??
    (await bestKnown(unlikely)) ??
    (await bestKnown((await Promise.all(likely.map(legacySpellings))).flat()));
  return { url: meant ?? first, isKnown: meant !== undefined, readings };
}

/** The likeliest first. Text such as `team.html` or `readme.md` may be a host or a path. */
async function readingsOf(
  { database }: Context,
  { id, settings }: Crawl,
  text: string,
  field: string,
): Promise<[likely: string[], unlikely?: string[]]> {
  const parse = (url: string): string => parseUrl(url, settings, field);
  const reference = /^(?:\/(?!\/)|\.\.?\/)/.test(text) ? undefined : parseSeedReference(text);
  const isPath = reference === undefined || (typeof reference !== 'string' && RELATIVE_PATH.test(text));
  if (!isPath && (typeof reference !== 'string' || !isSchemeless(reference))) return [[parse(text)]];
  const seeds = await startingUrls(database, id);
  const origins = [...new Set(seeds.map(originOf))];
  const under = (folders: string[], path: string): string[] =>
    [...new Set(folders)].slice(0, MAX_PLACES_FOR_PATH).map((folder) => parse(folder + path));
  if (isPath && text.startsWith('/')) return [under(origins, text)];
  const asPath = (): string[] =>
    under(
      [...seeds.map((seed) => originOf(seed) + rootOf(seed).folder), ...origins.map((origin) => `${origin}/`)],
      text,
    );
  if (isPath) return [asPath()];
  const plain = parse(text);
  const secure = parse(plain.replace('http:', 'https:'));
  const asHost = origins.includes(originOf(secure)) ? [secure, plain] : [plain, secure];
  if (/^(?:\/\/|[^/?#]*:)/.test(text)) return [asHost];
  const host = hostOf(plain);
  const isHost = looksLikeHost(host) || origins.some((origin) => siteOf(hostOf(`${origin}/`)) === siteOf(host));
  return isHost || seeds.length === 0 ? [asHost, asPath()] : [asPath(), asHost];
}

export function describeUrl(typed: string): UrlParts {
  return urlParts(parseUrl(typed), URL.parse(typed)?.username || null);
}
