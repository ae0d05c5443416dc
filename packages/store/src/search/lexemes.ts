// A page is one tsvector. A lexeme's first character tells its kinds apart, as no word starts with punctuation.

export const IN_TITLE = '';
export const IN_URL = '/';
export type Field = typeof IN_TITLE | typeof IN_URL;

/** `token` comes from @crawlfleet/search, so it holds no punctuation that would need an escape. */
export const tokenLexeme = (field: Field, token: string): string => `'${field}${token}'`;

export const crawlLexeme = (crawlId: number): string => `'#${crawlId}'`;

export const hostLexeme = (host: string): string => `'@${host.replace(/['\\]/g, '\\$&')}'`;
