import { expect, test } from 'vitest';
import { findBottleneck } from './bottleneck.ts';
import { connectionsFor, delayFor, NEW_PACE, slower } from './pacing.ts';
import { retryAfterOf } from './retry-after.ts';
import { DEFAULT_SETTINGS } from './settings.ts';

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

test("a Retry-After date is measured on the server's clock", () => {
  expect(
    retryAfterOf(
      [
        ['Date', 'Mon, 01 Jan 2001 00:00:00 GMT'],
        ['Retry-After', 'Mon, 01 Jan 2001 00:00:07 GMT'],
      ],
      Date.now(),
    ),
  ).toBe(7000);
  expect(retryAfterOf([['Retry-After', 'soon']], 0)).toBeNull();
});

test.each([
  ['politeness', { backlog: 0, hostsReady: 0 }, {}, {}],
  ['fetchers', { backlog: 0, hostsReady: 9 }, { busy: 1 }, {}],
  ['parsers', { backlog: 4000, hostsReady: 9 }, {}, { busy: 1 }],
  ['database', { backlog: 4000, hostsReady: 9 }, {}, { committing: 1 }],
])('names %s as the bottleneck', (kind, depths, fetcher, parser) => {
  const load = { rate: 100, busy: 0.5, committing: 0.1, trouble: null };
  const workers = [
    { role: 'scheduler', load },
    { role: 'fetcher', load: { ...load, ...fetcher } },
    { role: 'parser', load: { ...load, ...parser } },
  ] as const;
  expect(findBottleneck({ hasRunningCrawl: true, workers: [...workers], ...depths }).kind).toBe(kind);
});
