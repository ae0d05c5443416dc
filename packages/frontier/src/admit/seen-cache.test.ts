import { keyOf } from '@crawlfleet/database';
import { expect, test } from 'vitest';
import { SeenCache, type Seen } from './seen-cache.ts';

const seenOf = (number: number): Seen => ({
  id: 2 ** 40 + number,
  linkDepth: number % 7 === 0 ? Infinity : number % 1000,
  embedDepth: number % 5 === 0 ? number % 9 : Infinity,
  isViaTrap: number % 3 === 0,
  hint: ([null, 'action', 'nofollow', 'sign_out'] as const)[number % 4],
});

test('gives back nearly all that it was given as it grows, and never what belongs to another key', () => {
  const cache = new SeenCache();
  const keys = Array.from({ length: 20_000 }, (_, number) => keyOf(String(number)));
  for (const [number, key] of keys.entries()) cache.set(key, seenOf(number));
  const kept = [...keys.keys()].filter((number) => cache.get(keys[number]));
  expect(kept.length).toBeGreaterThan(0.95 * keys.length);
  expect(kept.map((number) => cache.get(keys[number]))).toEqual(kept.map(seenOf));
  expect(keys.filter((key) => cache.get(key.slice(0, -1) + (key.endsWith('0') ? '1' : '0')))).toEqual([]);
});

test('keeps the latest of a key, gives no depth less than it was told, and forgets what another server knew', () => {
  const [cache, key] = [new SeenCache(), keyOf('a')];
  cache.useServer('one');
  cache.set(key, seenOf(1));
  cache.set(key, { ...seenOf(2), linkDepth: 70_000 });
  cache.useServer('one');
  expect(cache.get(key)).toEqual({ ...seenOf(2), linkDepth: Infinity });
  cache.useServer('other');
  expect(cache.get(key)).toBeUndefined();
});
