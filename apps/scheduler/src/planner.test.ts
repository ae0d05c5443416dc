import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BACKLOG_PER_PARSER, planner } from './planner.ts';

const crawlOf = (id: number, settings = {}, more = {}) => ({
  id,
  settings: { ...DEFAULT_SETTINGS, ...settings },
  round: 0,
  hasUrls: true,
  done: 0,
  promised: 0,
  leases: 0,
  backlog: 0,
  storedBytes: 0,
  runningMs: 0,
  hasDue: true,
  hasRechecks: false,
  bulkTasks: [],
  ...more,
});
const snapshotOf = (crawls: ReturnType<typeof crawlOf>[], more = {}) => ({
  crawls,
  offers: 0,
  backlog: 0,
  fetchers: [10],
  parsers: 1,
  ...more,
});
const candidatesOf = (crawlId: number, count: number, more = {}) =>
  Array.from({ length: count }, (_, index) => ({
    crawlId,
    host: `${crawlId}-${index}`,
    domain: `${crawlId}-${index}`,
    dueAt: new Date(index),
    size: 100,
    freeUrls: 0,
    pages: 0,
    batchSize: 64,
    domainLeases: 0,
    address: null,
    addressLeases: 0,
    domainPages: 0,
    domainPromised: 0,
    share: null,
    ...more,
  }));

test('offers nothing without fetchers, or while the parsers are behind', () => {
  const wishesWith = (more: object) => planner.candidateQueries(snapshotOf([crawlOf(1)], more)).length;
  const full = { backlog: BACKLOG_PER_PARSER };
  expect(
    [{}, { fetchers: [] }, { offers: 10 }, full, { ...full, parsers: 0 }, { ...full, parsers: 2 }].map(wishesWith),
  ).toEqual([1, 0, 0, 0, 0, 1]);
});

test('offers as many hosts to render as the browsers have room for, each once and within its domain', () => {
  const crawls = [
    crawlOf(1, { hostsPerDomain: 2 }, { renders: 9 }),
    crawlOf(2, {}, { renders: 9 }),
    crawlOf(3, {}, { renders: 0 }),
  ];
  const snapshot = snapshotOf(crawls, { renderCapacity: 6, renderLeases: 1 });
  expect(planner.crawlsToRender(snapshot)).toEqual([1, 2]);
  expect(planner.crawlsToRender({ ...snapshot, renderLeases: 6 })).toEqual([]);
  const shared = candidatesOf(2, 1, { host: '1-0' });
  const offers = planner.planRenders(snapshot, [
    ...candidatesOf(1, 9, { domain: 'one.test' }),
    ...shared,
    ...candidatesOf(2, 9),
  ]);
  expect(offers.map(({ host }) => host)).toEqual(['1-0', '1-1', '2-0', '2-1', '2-2']);
});

test('evens out the leases of crawls', () => {
  const { offers } = planner.plan(snapshotOf([crawlOf(1, {}, { leases: 4 }), crawlOf(2)]), [
    ...candidatesOf(1, 20),
    ...candidatesOf(2, 20),
  ]);
  expect([1, 2].map((id) => offers.filter(({ crawlId }) => crawlId === id).length)).toEqual([3, 7]);
});

test('keeps to --hosts-per-domain, and sends a crowded domain to the back', () => {
  const { offers, passedOver } = planner.plan(
    snapshotOf([crawlOf(1)]),
    candidatesOf(1, 50, { domain: 'big.test', domainLeases: 1 }),
  );
  expect([offers.length, passedOver.length]).toEqual([3, 47]);
});

test('never promises more than a budget has left, and always some of it', () => {
  const limit = fc.integer({ min: 1, max: 500 });
  const property = fc.property(
    limit,
    limit,
    fc.nat(500),
    fc.integer({ min: 1, max: 30 }),
    (maxPages, maxPagesPerDomain, promised, hosts) => {
      const snapshot = snapshotOf([crawlOf(1, { maxPages, maxPagesPerDomain }, { promised })]);
      const total = planner
        .plan(snapshot, candidatesOf(1, hosts, { domain: 'one.test' }))
        .offers.reduce((sum, { allowance }) => sum + allowance, 0);
      expect(total).toBeLessThanOrEqual(Math.min(Math.max(maxPages - promised, 0), maxPagesPerDomain));
      expect(total > 0).toBe(promised < maxPages);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("a plug-in's full backlog holds back only its own crawls", () => {
  const crawls = [
    crawlOf(1, {}, { pluginLoad: { backlog: BACKLOG_PER_PARSER, parsers: 0 } }),
    crawlOf(2, {}, { pluginLoad: { backlog: BACKLOG_PER_PARSER, parsers: 2 } }),
    crawlOf(3, {}, { pluginLoad: null }),
  ];
  expect(planner.candidateQueries(snapshotOf(crawls)).map(({ crawlId }) => crawlId)).toEqual([2, 3]);
});
