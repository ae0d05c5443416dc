import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { connectionsFor, delayFor, NEW_PACE, slower } from './pacing.ts';

test.each([
  [{ responseMs: 10 }, 500],
  [{ responseMs: 10, isPrivate: true }, 50],
  [{ responseMs: 400 }, 800],
  [{ responseMs: 29_000 }, 30_000],
])('the automatic delay for %j is %d ms', (pace, delay) => {
  expect(delayFor(DEFAULT_SETTINGS, { ...NEW_PACE, ...pace }, 0)).toBe(delay);
});

test('a longer Crawl-delay, or a slowdown, means one connection', () => {
  const settings = { ...DEFAULT_SETTINGS, delay: 100, connectionsPerHost: 8 };
  expect([
    connectionsFor(settings, NEW_PACE, 100),
    connectionsFor(settings, NEW_PACE, 101),
    connectionsFor(settings, slower(NEW_PACE), 0),
  ]).toEqual([8, 1, 1]);
});
