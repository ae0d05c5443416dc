import type { Crawl } from '@crawlfleet/database';
import { UsageError, type Settings } from '@crawlfleet/model';
import { knownUrls, startingUrls } from '@crawlfleet/queries';
import {
  isSchemeless,
  originOf,
  parseSeed,
  parseSeedReference,
  requestTagOf,
  strippedParams,
  urlParts,
  withoutRequestTag,
  withoutSessionId,
  type UrlParts,
} from '@crawlfleet/url';
import type { Context } from './context.ts';

const IN_QUOTES = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|[“„«‘](.*)[”“»’])[.,;]?$/s;
const MAX_SITES_FOR_PATH = 20;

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

/** The URL that a person means. It may be in quotes, lack its scheme, or be a path on a seed's site. */
export async function findTypedUrl(context: Context, crawl: Crawl, typed: string, field = 'url'): Promise<TypedUrl> {
  const text = (IN_QUOTES.exec(typed.trim())?.slice(1).join('') ?? typed).trim();
  const readings = await readingsOf(context, crawl, text, field);
  const [first] = readings;
  if (first === undefined) throw new UsageError('not_a_url', 'The crawl has no seed to look for this path at.', field);
  // Seeds and the targets of redirects keep their session IDs, and links do not.
  const bare = crawl.settings.keepSessionIds
    ? readings
    : readings.map((url) => withoutSessionId(withoutRequestTag(url)) + requestTagOf(url));
  const known = await knownUrls(context.database, crawl.id, [...readings, ...bare]);
  const meant = readings.length > 1 ? (known.find(({ isDone }) => isDone) ?? known[0]) : known[0];
  return { url: meant?.url ?? bare[0] ?? first, isKnown: meant !== undefined, readings: bare };
}

/** The likeliest first. */
async function readingsOf(
  { database }: Context,
  { id, settings }: Crawl,
  text: string,
  field: string,
): Promise<string[]> {
  const isPath = /^\/(?!\/)/.test(text);
  const reference = isPath ? undefined : parseSeedReference(text);
  if (!isPath && (typeof reference !== 'string' || !isSchemeless(reference))) return [parseUrl(text, settings, field)];
  const origins = [...new Set((await startingUrls(database, id)).map(originOf))];
  if (isPath) return origins.slice(0, MAX_SITES_FOR_PATH).map((origin) => parseUrl(origin + text, settings, field));
  const plain = parseUrl(text, settings, field);
  const secure = parseUrl(plain.replace('http:', 'https:'), settings, field);
  return origins.includes(originOf(secure)) ? [secure, plain] : [plain, secure];
}

export function describeUrl(typed: string): UrlParts {
  return urlParts(parseUrl(typed), URL.parse(typed)?.username || null);
}
