// Origins that often serve one site: with and without `www.`, over HTTP and HTTPS.
import { siteOf } from './domain.ts';
import { hostOf, originOf } from './url.ts';

/** Two ports of one scheme are two servers. */
export function mayBeAliases(oneOrigin: string, otherOrigin: string): boolean {
  if (oneOrigin === otherOrigin) return false;
  const [one, other] = [new URL(oneOrigin), new URL(otherOrigin)];
  return (
    siteOf(one.hostname) === siteOf(other.hostname) && (one.protocol !== other.protocol || one.port === other.port)
  );
}

export const siteOfUrl = (normalUrl: string): string => siteOf(hostOf(normalUrl));

/** Its path, query and hash route. */
export const withoutOrigin = (normalUrl: string): string => normalUrl.slice(originOf(normalUrl).length);
