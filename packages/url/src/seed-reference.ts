// On its way to the store, a seed that was typed without a scheme is a scheme-relative reference: `//example.org/`.
import { hasScheme, parseSeed, type UrlRefusal } from './url.ts';

/** The normal form of a seed, without the scheme if none was typed. Its crawl decides whether a hash route stays. */
export function parseSeedReference(text: string): string | UrlRefusal {
  const url = parseSeed(text, { keepsRoute: true });
  return typeof url === 'string' && !hasScheme(text.trim()) ? url.slice('http:'.length) : url;
}

export function isSchemeless(reference: string): boolean {
  return reference.startsWith('//');
}

/** The URL that is tried first. */
export function seedUrlOf(reference: string): string {
  return isSchemeless(reference) ? `http:${reference}` : reference;
}
