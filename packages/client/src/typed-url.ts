import { UsageError, type Settings } from '@crawlfleet/model';
import { parseSeed, urlParts, withoutSessionId, type UrlParts } from '@crawlfleet/url';

/** The normal form of a URL as a person types it, under a crawl's settings. */
export function parseUrl(
  typed: string,
  { stripParam = [], render = 'never' }: Partial<Settings> = {},
  field = 'url',
): string {
  const url = parseSeed(typed, { stripParam, keepsRoute: render !== 'never' });
  if (typeof url === 'string') return url;
  throw new UsageError(url.code, url.message, field);
}

/** Looks a typed URL up in a crawl. Seeds and the targets of redirects keep their session IDs, and links do not. */
export async function findTypedUrl<Found>(
  typed: string,
  settings: Settings,
  find: (normalUrl: string) => Promise<Found | undefined>,
  field?: string,
): Promise<{ url: string; found: Found | undefined }> {
  const url = parseUrl(typed, settings, field);
  const found = await find(url);
  const bare = settings.keepSessionIds ? url : withoutSessionId(url);
  return found !== undefined || bare === url ? { url, found } : { url: bare, found: await find(bare) };
}

export function describeUrl(typed: string): UrlParts {
  return urlParts(parseUrl(typed));
}
