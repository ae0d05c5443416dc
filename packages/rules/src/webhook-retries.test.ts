import { expect, test } from 'vitest';
import { webhookDelayOf } from './webhook-retries.ts';

const HOUR = 3_600_000;
const first = { failures: 1, failingMs: 0, status: 503, retryAfterMs: null };

test('the waits grow, and end after three days', () => {
  const waits = [];
  let failingMs = 0;
  for (let wait; (wait = webhookDelayOf({ ...first, failures: waits.length + 1, failingMs }, 0)); failingMs += wait) {
    waits.push(wait);
  }
  expect(waits.slice(0, 4)).toEqual([1000, 2000, 4000, 60_000]);
  expect(waits).toEqual(waits.toSorted((one, other) => one - other));
  expect(Math.floor(failingMs / HOUR / 24)).toBe(3);
});

test('days without an attempt do not stop a webhook, but 410 does', () => {
  expect(webhookDelayOf({ ...first, failures: 2, failingMs: 100 * HOUR }, 1)).toBe(1600);
  expect(webhookDelayOf({ ...first, status: 410 })).toBeNull();
});

test('Retry-After lengthens a wait, up to the longest', () => {
  const waits = [0, 9000, 1000 * HOUR].map((retryAfterMs) => webhookDelayOf({ ...first, retryAfterMs }, 0));
  expect(waits).toEqual([1000, 9000, 10 * HOUR]);
});
