// On its way to the store, a seed that was typed without a scheme is a scheme-relative reference: `//example.org/`.
// One that was typed with `user:password@` keeps that until the store files it under the seed's origin.
import { hasScheme, parseSeed, withoutUserinfo, type UrlRefusal } from './url.ts';

/** The normal form of a seed, without the scheme if none was typed. Its crawl decides whether a hash route stays. */
export function parseSeedReference(text: string): string | UrlRefusal {
  const url = parseSeed(text, { keepsRoute: true });
  if (typeof url !== 'string') return url;
  if (!hasScheme(text.trim())) return url.slice('http:'.length);
  const userinfo = text.includes('@') && /^https?:(\/\/[^/]*@)/.exec(new URL(text.trim()).href)?.[1];
  return userinfo ? url.replace('//', () => userinfo) : url;
}

export function isSchemeless(reference: string): boolean {
  return reference.startsWith('//');
}

/** The URL that is tried first. */
export function seedUrlOf(reference: string): string {
  return isSchemeless(reference) ? `http:${reference}` : withoutUserinfo(reference);
}
