import { expect, test } from 'vitest';
import { placeOf } from './lanes.ts';
import { symptomFor, withoutEndlessPager } from './plugin-requests.ts';

test('a chain ends after 10,000 requests, unless --max-depth bounds it', () => {
  const pageAt = (length) =>
    ({ links: ['found', 'next'], requests: new Map([['next', { chain: { length, gist: '', repeats: 0 } }]]) }) as never;
  expect(withoutEndlessPager(pageAt(10_000), { maxDepth: null }).links).toEqual(['found', 'next']);
  expect(withoutEndlessPager(pageAt(10_001), { maxDepth: 20_000 }).links).toEqual(['found', 'next']);
  expect(withoutEndlessPager(pageAt(10_001), { maxDepth: null })).toMatchObject({
    links: ['found'],
    dataError: expect.stringContaining('10,000 requests in a row'),
  });
});

test('a POST never becomes a probe, and is held back only if it was asked to sign in', () => {
  const of = (symptom) => symptomFor({ method: 'POST' }, symptom, { state: 'failed' }).is;
  expect(of({ is: 'served' })).toBe('answered');
  expect(of({ is: 'down' })).toBe('unclear');
  expect(of({ is: 'turnedAway', place: 'https://shop.example/thanks' })).toBe('answered');
  expect(of({ is: 'turnedAway', place: 'https://shop.example/login' })).toBe('turnedAway');
});

test.for(['breadth', 'importance'] as const)('by %s, a higher priority has a lower rank', (order) => {
  const ranks = [9, 1, 0, -1, -9].map(
    (priority) => placeOf({ order }, { depth: 1, cash: 0.5, isFree: false, priority }).rank,
  );
  expect([...new Set(ranks)].toSorted((one, other) => one - other)).toEqual(ranks);
});
