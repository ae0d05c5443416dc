import { DEFAULT_SETTINGS, NEW_ORIGIN } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { afterAnswerTo, afterVerdict, needsProbe, nextProbeAt, stateWhileAway } from './health.ts';
import { withFailure, withServedPage } from './health.ts';

const { health: NEW } = NEW_ORIGIN;
const AWAY = { fault: 'site', problem: { code: 'http_502', message: '' } };
const failing = (ids, from = NEW) => ids.reduce((health, id) => withFailure(health, { id, attempts: 0 }), from);
const judged = (health, verdict, now) => afterVerdict(health, 'http://site.test', verdict, DEFAULT_SETTINGS, now);

test('remembers the first page and the same two others in any order, and never the page to sign in at', () => {
  const urls = Array.from({ length: 50 }, (_, index) => `http://site.test/${index}`);
  const after = (served) => served.reduce((health, url) => withServedPage(health, url, false), NEW);
  const { probeUrls } = after(urls);
  expect([probeUrls.length, probeUrls[0]]).toEqual([3, urls[0]]);
  expect(after([urls[0], ...urls.toReversed()]).probeUrls).toEqual(probeUrls);
  expect(withServedPage(NEW, 'http://site.test/login', true)).toBe(NEW);
});

test('probes after three URLs with a retry, six first tries or a last attempt, and less often while the site proves well', () => {
  const last = withFailure(NEW, { id: 1, attempts: 3, isLast: true });
  const retried = (ids) => withFailure(failing(ids), { id: 1, attempts: 1 });
  expect([retried([1, 2]), failing([1, 2, 3, 4, 5])].map((each) => needsProbe(each, 0))).toEqual([false, false]);
  expect([retried([1, 2, 3]), failing([1, 2, 3, 4, 5, 6]), last].map((each) => needsProbe(each, 0))).toEqual([
    true,
    true,
    true,
  ]);
  const cleared = judged(failing([1, 2, 3, 4, 5, 6]), { fault: 'page' }, 0);
  expect(needsProbe(failing([7, 8, 9, 10, 11, 12], cleared), 0)).toBe(false);
});

test('a run keeps the attempts from before it, and an answer ends only the failures before its request', () => {
  expect(withFailure(failing([1]), { id: 1, attempts: 2 }).failures).toEqual([{ id: 1, attempts: 0, isRetry: true }]);
  const before = failing([1]);
  expect(afterAnswerTo(failing([2], before), before.failures).failures).toMatchObject([{ id: 2 }]);
});

test('the wait goes on if a site fails again before any queued URL has answered', () => {
  const back = judged(judged(NEW, AWAY, 0), { fault: 'page' }, 5000);
  expect([back.trouble, judged(back, AWAY, 9000).trouble.awayMs]).toEqual([undefined, 9000]);
  expect(judged(afterAnswerTo(back, []), AWAY, 9000).trouble.awayMs).toBe(0);
});

test('probes at growing intervals, once more as the wait ends, and seldom after that', () => {
  const times = [0, 10_000, 100_000, 290_000, 300_000].map((now) => nextProbeAt(0, now, DEFAULT_SETTINGS));
  expect(times).toEqual([1000, 15_000, 130_000, 300_000, 900_000]);
});

test.each([
  [1, 1, 299_000, 'running'],
  [1, 1, 300_000, 'paused'],
  [1, 20, 29_000, 'running'],
  [1, 20, 30_000, 'finished'],
  [15, 20, 300_000, 'paused'],
])('with %d of %d hosts away for %d ms, a crawl is %s', (away, all, awayMs, state) => {
  expect(stateWhileAway({ away, all, awayMs }, DEFAULT_SETTINGS)).toBe(state);
});
