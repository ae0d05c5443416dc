import { domainToUnicode } from 'node:url';
import { decodeLegacyEscapes } from './legacy-escapes.ts';
import { hostOf, withoutFragment } from './url.ts';

// One well-formed multi-byte character at most. ASCII stays escaped: in a normal form its escapes all mean something.
const ESCAPED_CHARACTER = /%[CD][\dA-F]%[89AB][\dA-F]|%E[\dA-F](?:%[89AB][\dA-F]){2}|%F[0-4](?:%[89AB][\dA-F]){3}/g;
// Controls, bidi marks, spaces, other invisibles, and look-alikes of the slash could disguise a URL.
const MISLEADING = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2044\u2215\u2800\uff0f\ufffd]/u;

/** A URL for people to read: `http://bücher.example/中文`. `charset` reads escapes that are not UTF-8. */
export function readableUrl(normalUrl: string, charset?: string | null): string {
  let url = normalUrl;
  if (url.includes('xn--')) {
    const host = hostOf(url);
    url = url.replace(host, () => readableHost(host));
  }
  if (charset) {
    // A browser escapes the path in UTF-8 and the query in the page's charset, so each is judged by itself.
    const decode = (part = ''): string => decodeLegacyEscapes(part, charset, (text) => MISLEADING.test(text));
    const [, origin = '', path, query] = /^([^/]*\/\/[^/]*)([^?]*)(.*)$/.exec(url) ?? [];
    url = origin + decode(path) + decode(query);
  }
  return readableText(url);
}

export function readableHost(host: string): string {
  return (host.includes('xn--') && domainToUnicode(host)) || host;
}

function readableText(text: string): string {
  return text.replace(ESCAPED_CHARACTER, (escapes) => {
    const character = Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
    return MISLEADING.test(character) ? escapes : character;
  });
}

export interface UrlParts {
  normal: string;
  readable: string;
  scheme: string;
  /** As it was typed. The normal form has none. */
  user: string | null;
  host: string;
  readableHost: string;
  port: number;
  path: string;
  /** Without its `?`. */
  query: string | null;
  /** Names and values in readable form, in their order. */
  parameters: [name: string, value: string][];
}

export function urlParts(normalUrl: string, user: string | null = null): UrlParts {
  const url = new URL(normalUrl);
  const scheme = url.protocol.slice(0, -1);
  const query = withoutFragment(normalUrl).includes('?') ? url.search.slice(1) : null;
  return {
    normal: normalUrl,
    readable: readableUrl(normalUrl),
    scheme,
    user,
    host: url.hostname,
    readableHost: readableHost(url.hostname),
    port: Number(url.port || (scheme === 'https' ? 443 : 80)),
    path: url.pathname,
    query,
    parameters: (query ? readableText(query).split('&') : []).map((pair) => {
      const [name = '', ...value] = pair.split('=');
      return [name, value.join('=')];
    }),
  };
}
