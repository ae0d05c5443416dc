import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { withinAllowance } from './budget.ts';
import { LANE, placeOf } from './lanes.ts';
import { readWithOf } from './reading.ts';
import { loopVerdict } from './redirects.ts';
import { keepsRowUntilRetried, retryOf } from './retries.ts';
import { validatorsFor } from './revisits.ts';

test('a transient failure is tried again after 1, 4 and 16 s, the last time once all else is done', () => {
  const after = (attempts: number, isFree = false, isTransient = true) =>
    retryOf({ id: 1, attempts, isFree }, { isTransient }, { retries: 3 }, 0);
  expect([0, 1, 2, 3].map((attempts) => after(attempts))).toMatchObject([
    { attempts: 1, dueAt: 1000, lane: LANE.retry },
    { attempts: 2, dueAt: 4000, lane: LANE.retry },
    { attempts: 3, dueAt: 16_000, lane: LANE.parked },
    null,
  ]);
  expect(after(2, true)).toMatchObject({ lane: LANE.retry });
  expect(after(0, false, false)).toBeNull();
});

test('retry erases a failed row only if the URL is sure to get its turn', () => {
  expect(keepsRowUntilRetried(false, DEFAULT_SETTINGS)).toBe(false);
  expect(keepsRowUntilRetried(true, DEFAULT_SETTINGS)).toBe(true);
  expect(keepsRowUntilRetried(false, { ...DEFAULT_SETTINGS, maxTime: 1000 })).toBe(true);
});

test('free URLs come first, and need no allowance', () => {
  expect(placeOf(DEFAULT_SETTINGS, { depth: 9, isFree: true }).lane).toBeLessThan(
    placeOf(DEFAULT_SETTINGS, { depth: 0, isFree: false }).lane,
  );
  const urls = [false, true, false, true].map((isFree, id) => ({ id, isFree }));
  expect(withinAllowance(urls, 1).map(({ id }) => id)).toEqual([0, 1, 3]);
});

test.each([
  [{ attempts: 1, hasCookies: true, isAllRedirects: true }, 'retry'],
  [{ attempts: 3, hasCookies: true, isAllRedirects: true }, 'fail'],
  [{ attempts: 1, hasCookies: false, isAllRedirects: true }, 'fail'],
  [{ attempts: 1, hasCookies: false, isAllRedirects: false }, null],
])('a loop with %j gets %s', (loop, verdict) => {
  expect(loopVerdict(loop)).toBe(verdict);
});

test.each([
  [{}, 'never', true],
  [{}, 'auto', true],
  [{}, 'always', false],
  [{ needsJavascript: true }, 'auto', false],
  [{ truncated: true }, 'never', false],
  [{ state: 'failed' }, 'never', false],
  [{ kind: 'asset' }, 'never', false],
  [{ dataError: 'extract: It ran out of time' }, 'never', false],
  [{ record: null }, 'never', false],
  [{ readWith: 'other' }, 'never', false],
])('a page with %j under --render %s is asked for conditionally: %s', (facts, render, isConditional) => {
  const settings = { ...DEFAULT_SETTINGS, render };
  const page = { kind: null, state: 'done', etag: 'e', record: {}, readWith: readWithOf(settings), ...facts };
  expect(validatorsFor('page', page, settings)).toEqual(isConditional ? { etag: 'e', lastModified: null } : null);
});

test('a page that has become an asset is fetched whole', () => {
  expect(
    validatorsFor(
      'asset',
      { kind: null, state: 'done', etag: 'e', record: {}, readWith: readWithOf(DEFAULT_SETTINGS) },
      DEFAULT_SETTINGS,
    ),
  ).toBeNull();
});
