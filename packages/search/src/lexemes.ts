import { isIP } from 'node:net';
import type { Language } from './language.ts';
import type { Token } from './tokens.ts';

// A page is one tsvector. A lexeme's first character tells its kinds apart, as no word starts with punctuation.

export const IN_TITLE = '';
export const IN_URL = '/';
export type Field = typeof IN_TITLE | typeof IN_URL;

/** A token holds no punctuation that would need an escape. */
export const tokenLexeme = (field: Field, token: string): string => `'${field}${token}'`;

export const crawlLexeme = (crawlId: number): string => `'#${crawlId}'`;

export const languageLexeme = (language: Language): string => `'%${language}'`;

/**
 * A title's length in positions, and its length without numbers, such as its section's. A title that holds a query and
 * is as long is that query. These cost the index far less than a lexeme for each whole title would.
 */
export function lengthLexemes(tokens: Token[]): { exact: string; withoutNumbers: string } {
  const length = (tokens.at(-1)?.position ?? -1) + 1;
  const numbers = tokens.filter(({ form }) => /^\d+$/.test(form)).length;
  return { exact: `'=${length}'`, withoutNumbers: `'^${length - numbers}'` };
}

export const hostLexeme = (host: string): string => `'@${host.replace(/['\\]/g, '\\$&')}'`;

/** A page has these only if its URL names a port, which a normal one does not for its scheme's own. */
export const ANY_PORT = `':'`;
export const portLexeme = (port: string): string => `':${port}'`;

export function portLexemes(url: string): string {
  const [, port] = /^\w+:\/\/[^/]*:(\d+)\//.exec(url) ?? [];
  return port === undefined ? '' : `${ANY_PORT} ${portLexeme(port)}`;
}

/** For a tsvector: the host, and each domain that it lies under. */
export function hostLexemes(host: string): string {
  const domains = isIP(host) ? [] : Array.from(host.matchAll(/\./g), ({ index }) => host.slice(index));
  return [host, ...domains].map(hostLexeme).join(' ');
}

export const anyOf = (queries: string[]): string => `(${[...new Set(queries)].join(' | ')})`;
