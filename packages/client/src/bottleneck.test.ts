import { expect, test } from 'vitest';
import { findBottleneck } from './bottleneck.ts';

test.each([
  ['politeness', { backlog: 0, hostsReady: 0 }, {}, {}],
  ['errors', { failing: { host: 'a', error: 'timeout: No answer.' } }, {}, {}],
  ['none', { hasResponses: false, hostsLeased: 1 }, {}, {}],
  ['politeness', { hasResponses: false, hostsWaiting: 1 }, {}, {}],
  ['fetchers', { backlog: 0, hostsReady: 9 }, { busy: 1 }, {}],
  ['parsers', { backlog: 4000, hostsReady: 9 }, {}, { busy: 1 }],
  ['database', { backlog: 4000, hostsReady: 9 }, {}, { committing: 1 }],
  ['missing', { awaitingRender: 1 }, {}, {}],
  ['browsers', { awaitingRender: 90, hostsReadyToRender: 3 }, { renderCapacity: 4 }, {}],
  ['politeness', { awaitingRender: 90, hostsReadyToRender: 0 }, { renderCapacity: 4 }, {}],
])('names %s as the bottleneck', (kind, depths, { renderCapacity = 0, ...fetcher }, parser) => {
  const load = { rate: 100, busy: 0.5, committing: 0.1, trouble: null };
  const workers = [
    { role: 'scheduler', load, renderCapacity: 0 },
    { role: 'fetcher', load: { ...load, ...fetcher }, renderCapacity },
    { role: 'parser', load: { ...load, ...parser }, renderCapacity: 0 },
  ] as const;
  const usual = { hasRunningCrawl: true, hasResponses: true, hostsWaiting: 0, awaitingRender: 0 };
  expect(findBottleneck({ ...usual, workers: [...workers], ...depths }).kind).toBe(kind);
});
