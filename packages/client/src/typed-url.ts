import { UsageError, type Settings } from '@crawlfleet/model';
import { parseSeed, urlParts, type UrlParts } from '@crawlfleet/url';

/** The normal form of a URL as a person types it, under a crawl's settings. */
export function parseUrl(typed: string, { stripParam = [], render = 'never' }: Partial<Settings> = {}): string {
  const url = parseSeed(typed, { stripParam, keepsRoute: render !== 'never' });
  if (typeof url === 'string') return url;
  throw new UsageError(url.code, url.message, 'url');
}

export function describeUrl(typed: string): UrlParts {
  return urlParts(parseUrl(typed));
}
