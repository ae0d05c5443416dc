import { hash } from 'node:crypto';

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

/** SQL for the database's clock in milliseconds since 1970, as retries and origins keep time. */
export const NOW_MS = '(extract(epoch FROM now()) * 1000)::float8';
