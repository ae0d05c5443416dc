import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { classifyFailure, waitingRoomMs, withRetryAfter } from './attempt.ts';
import { classifyResponse } from './response.ts';

const [URL, NOW] = ['http://site.test/a', 5000];

function classOf(status: number, headers: Record<string, string>, setCookie = false) {
  const capture = { url: URL, status, headers: Object.entries(headers), body: new Uint8Array() };
  const response = classifyResponse({ kind: 'page', revisit: false }, DEFAULT_SETTINGS, capture, setCookie);
  return withRetryAfter(response, capture, NOW);
}

test.each([
  ['refused', 'blocked', false],
  ['permanent', 'failed', false],
  ['unreachable', 'failed', true],
  ['transient', 'failed', true],
])('a failure that is %s leaves its URL %s', (kind, state, isTransient) => {
  const problem = { code: 'code', message: 'Message.' };
  expect(classifyFailure({ kind, ...problem })).toEqual({ state, problem, isTransient });
});

test('a 429 or 503 is tried again unless it asks for over 15 minutes, and a 500 whatever it asks for', () => {
  const isTransient = (status, wait) => classOf(status, { 'retry-after': wait }).isTransient;
  expect([isTransient(429, '900'), isTransient(503, '901'), isTransient(500, '901')]).toEqual([true, false, true]);
});

test('a challenge stays one, whatever its Retry-After', () => {
  expect(classOf(503, { 'cf-mitigated': 'challenge', 'retry-after': '3600' }).state).toBe('blocked');
});

test("a redirect's Retry-After delays its target, or fails it if it is too long", () => {
  expect(classOf(302, { location: '/b' }).followAt).toBeUndefined();
  expect(classOf(302, { location: '/b', 'retry-after': '30' }).followAt).toBe(NOW + 30_000);
  expect(classOf(302, { location: '/b', 'retry-after': '901' })).toMatchObject({
    state: 'failed',
    problem: { code: 'http_302' },
  });
});

test('only a redirect that sets a cookie or leads to itself pauses its host', () => {
  const pauseOf = (location, setCookie) =>
    waitingRoomMs(URL, classOf(302, { location, 'retry-after': '30' }, setCookie), NOW);
  expect([pauseOf('/b', false), pauseOf('/b', true), pauseOf('/a', false)]).toEqual([0, 30_000, 30_000]);
});
