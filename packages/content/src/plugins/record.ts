import { formatCount, type Json } from '@crawlfleet/model';

/** Bytes of JSON in one page's record. */
export const MAX_RECORD_BYTES = 1_000_000;
export const MAX_RECORD_DEPTH = 100;

const TOO_LARGE = `It returned more than ${formatCount(MAX_RECORD_BYTES)} bytes of JSON`;

/** `JSON.stringify` would turn these into `{}` or nothing, without a word. */
function unwritableKind(value: unknown): string | null {
  if (typeof value === 'bigint') return 'BigInt';
  if (typeof value === 'function' || typeof value === 'symbol') return typeof value;
  return [Map, Set, Promise, RegExp, Error].find((kind) => value instanceof kind)?.name ?? null;
}

/** What `extract` gave, as plain JSON that Postgres can store. Throws if it is anything else. */
export function toRecord(returned: unknown): Json {
  const depths = new Map<unknown, number>();
  let leastBytes = 0;

  // Checking as it is written stops a huge value early.
  function check(this: unknown, key: string, value: unknown): unknown {
    const kind = unwritableKind(value);
    if (kind)
      throw new Error(
        `It returned ${kind === 'Error' ? 'an' : 'a'} ${kind}${key && ` under "${key}"`}, which is not JSON`,
      );
    const text = typeof value === 'string' ? value : '';
    const isElement = Array.isArray(this);
    if (isElement || value !== undefined) leastBytes += 1 + text.length + (isElement ? 0 : key.length);
    if (leastBytes > MAX_RECORD_BYTES) throw new Error(TOO_LARGE);
    if (key.includes('\0') || text.includes('\0'))
      throw new Error('It returned a NUL character, which Postgres cannot store');
    if (typeof value !== 'object' || value === null) return value;
    const depth = (depths.get(this) ?? 0) + 1;
    if (depth > MAX_RECORD_DEPTH) throw new Error(`It returned a value nested over ${MAX_RECORD_DEPTH} deep`);
    depths.set(value, depth);
    return value;
  }

  const json = JSON.stringify(returned ?? null, check) ?? 'null';
  if (Buffer.byteLength(json) > MAX_RECORD_BYTES) throw new Error(TOO_LARGE);
  return JSON.parse(json) as Json;
}
