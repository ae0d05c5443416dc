// On its way to the store, a seed that was typed without a scheme is a scheme-relative reference: `//example.org/`.
// One that was typed with `user:password@` keeps that until the store files it under the seed's origin.
import { hasScheme, parseSeed, withoutPassword, withoutUserinfo, type UrlRefusal } from './url.ts';

const MASK = '***';
const SECOND_AT: UrlRefusal = {
  code: 'not_a_url',
  message:
    'It has another @ after its user name, so its host is unclear. Give each URL on its own, and percent-encode: ' +
    'write @ as %40, and in a password also / as %2F and # as %23.',
};
const MASKED: UrlRefusal = { code: 'not_a_url', message: 'Type the user name and password in place of ***.' };

/** The normal form of a seed, without the scheme if none was typed. Its crawl decides whether a hash route stays. */
export function parseSeedReference(text: string): string | UrlRefusal {
  const url = parseSeed(text, { keepsRoute: true });
  if (typeof url !== 'string') return url;
  if (!hasScheme(text.trim())) return url.slice('http:'.length);
  if (!text.includes('@')) return url;
  const { username, password, pathname, search, hash } = new URL(text.trim());
  if (!username && !password) return url;
  if ((search ? pathname : pathname + hash).includes('@')) return SECOND_AT;
  if ((password || username) === MASK) return MASKED;
  return url.replace('//', () => `//${username}${password && `:${password}`}@`);
}

/** Text that was typed as a URL, as it may be shown. A user name is masked too, since it may be a token. */
export function maskTypedUrl(text: string): string {
  if (!text.includes('@')) return withoutPassword(text);
  const reference = parseSeedReference(text);
  const isPath = /^\/[^/:][^:]*$/.test(text);
  if (isPath || (typeof reference === 'string' && withoutUserinfo(reference) === reference)) return text;
  if (typeof reference === 'string') return withoutPassword(reference.replace(/\/\/[^/]*@/, `//${MASK}@`));
  // In refused text, nothing tells where a password ends. A comment in a list stays a comment.
  const start = /^[\s#]*(?:(?:[a-z][a-z\d+]*:)?\/\/)?/i.exec(text)?.[0] ?? '';
  return withoutPassword(start + MASK + text.slice(text.lastIndexOf('@')));
}

export function isSchemeless(reference: string): boolean {
  return reference.startsWith('//');
}

/** The URL that is tried first. */
export function seedUrlOf(reference: string): string {
  return isSchemeless(reference) ? `http:${reference}` : withoutUserinfo(reference);
}
