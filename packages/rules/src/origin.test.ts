import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { Origin } from './origin.ts';

const [NAME, HOUR_MS] = ['http://site.test', 3_600_000];
const DOWN = { kind: 'unreachable', code: 'connect_timeout', message: 'No connection.' } as const;
const originOf = (stored?, now = 0) => new Origin(NAME, stored, { ...DEFAULT_SETTINGS, retries: 2 }, now);

test('postpones URLs while robots.txt fails, and blocks them once the retries are spent', () => {
  const origin = originOf();
  const rejections = [1, 2, 3].map(() => (origin.recordRobotsFailure(DOWN, 0), origin.rejectionOf(`${NAME}/`)));
  expect(rejections.map((each) => each.postponed ?? each.code)).toEqual([
    { dueAt: 1000, isLast: false },
    { dueAt: 4000, isLast: true },
    'robots_unreachable',
  ]);
});

test('keeps its copy of robots.txt while the file is unreachable', () => {
  const origin = originOf();
  origin.recordRobots('User-agent: *\nDisallow: /a', 0);
  origin.recordRobotsFailure(DOWN, 24 * HOUR_MS);
  expect([origin.rejectionOf(`${NAME}/a`)?.code, origin.rejectionOf(`${NAME}/b`)]).toEqual(['robots_disallowed', null]);
});

test.each([
  [404, 50],
  [200, 500],
])('after a %d, the breaker opens at %d refusals in a row, for an hour', (first, limit) => {
  const origin = originOf();
  origin.recordResponse(first, 0);
  for (let count = 1; count < limit; count++) origin.recordResponse(403, 0);
  expect(origin.state.breaker).toBeNull();
  origin.recordResponse(403, 0);
  const codeAt = (now) => originOf(origin.state, now).state.breaker?.code;
  expect([codeAt(HOUR_MS - 1), codeAt(HOUR_MS)]).toEqual(['host_refuses', undefined]);
});
