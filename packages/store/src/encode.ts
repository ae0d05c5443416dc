import { hash } from 'node:crypto';

/** Bulk input for `json_to_recordset`. Postgres refuses a NUL or half a surrogate pair, so each becomes U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\u')) return json;
  // JSON.stringify escapes a surrogate only when it is alone. Escaped backslashes are matched to be passed over.
  return json.replace(/\\\\|\\u(?:0000|d[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\ufffd'));
}

/**
 * One column of bulk input, which Postgres reads in half the time that JSON or an array takes.
 * No value may hold a line break, which no URL or host does. An empty value on its own reads as no value.
 */
export const toLines = (values: readonly (string | number | boolean)[]): string => values.join('\n');

/** SQL that gives a row for each value in a parameter from `toLines`. Several in one SELECT list advance together. */
export const linesOf = (parameter: string): string => `string_to_table(${parameter}::text COLLATE "C", E'\\n')`;

/** 128 bits as a uuid, for text that may be too long for a btree. */
export function keyOf(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

export function urlKey(crawlId: number, url: string): string {
  return keyOf(`${crawlId} ${url}`);
}
