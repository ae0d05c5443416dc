import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { MAX_RETRY_AFTER_MS, NEW_PACE, SLICE_MS } from '@crawlfleet/rules';
import { batchOf } from '../../../test/support/batches.ts';
import { TestClock } from '../../../test/support/clocks.ts';
import { HostGate } from './host-gate.ts';

const DAY_MS = 86_400_000;

function gateOf(settings = {}, batch = {}) {
  const [clock, stop] = [new TestClock(), new AbortController()];
  const gate = new HostGate(batchOf([], batch), { ...DEFAULT_SETTINGS, delay: 0, ...settings }, clock, stop.signal);
  /** When each request starts, if each takes so long, until the gate lets no more through. */
  async function startTimes(requestMs: number) {
    const [connection, times] = [gate.newConnection(), [] as number[]];
    while (await gate.waitForTurn(connection)) {
      times.push(clock.monotonic());
      clock.advance(requestMs);
      gate.recordRequestEnd(connection);
    }
    return times;
  }
  return { gate, clock, stop, startTimes };
}

test('counts the delay from the end of a request, and leaves the turn after the time slice to the next batch', async () => {
  const { gate, clock, startTimes } = gateOf({ delay: 500 });
  expect(await startTimes(100)).toEqual([0, 600, 1200, 1800]);
  expect([clock.monotonic(), gate.readyAt]).toEqual([1900, 2400]);
});

test('waits out what is left of the last delay, and only then starts the time slice', async () => {
  expect(await gateOf({ delay: 1000 }, { waitMs: 5000 }).startTimes(0)).toEqual([5000, 6000]);
});

test('ends the batch when a slow response has used up the time slice', async () => {
  expect(await gateOf().startTimes(SLICE_MS)).toEqual([0]);
});

test('sleeps again when a timer fires early', async () => {
  const { clock, startTimes } = gateOf({ delay: 1000 });
  clock.sleep = async (ms) => clock.advance(Math.max(ms - 1, 1));
  expect(await startTimes(0)).toEqual([0, 1000]);
});

test('keeps a delay for each connection, and starts a new one after the latest request', () => {
  const { gate, clock } = gateOf({ delay: 300, connectionsPerHost: 2 });
  const connections = [gate.newConnection(), gate.newConnection()];
  for (const connection of connections) {
    clock.advance(100);
    gate.recordRequestEnd(connection);
  }
  expect([...connections, gate.newConnection()].map((each) => gate.readyAtFor(each))).toEqual([400, 500, 500]);
});

test('takes the longer of its delay and Crawl-delay, and then uses one connection', () => {
  const { gate } = gateOf({ delay: 300, connectionsPerHost: 4 });
  gate.crawlDelay = 200;
  expect([gate.delay, gate.connections]).toEqual([300, 4]);
  gate.crawlDelay = 700;
  expect([gate.delay, gate.connections]).toEqual([700, 1]);
});

test.each([
  ['a quick public host', 10, '192.0.2.1', 500],
  ['a quick private host', 10, '127.0.0.1', 50],
  ['a slow host', 1000, '192.0.2.1', 2000],
])('sets the automatic delay of %s', (_, responseMs, address, delay) => {
  const { gate } = gateOf({ delay: 'auto' });
  gate.recordResponse(200, responseMs, address);
  expect(gate.delay).toBeCloseTo(delay);
});

test('doubles the slow-down once a batch, however many of its requests are refused', () => {
  const { gate } = gateOf({ connectionsPerHost: 4 }, { pace: { ...NEW_PACE, slowdownMs: 1000 } });
  gate.slowDown(null, 0);
  gate.slowDown(null, 0);
  // A request that was in flight meanwhile is no sign of recovery.
  gate.recordResponse(200, 10, null);
  expect([gate.delay, gate.connections, gate.isOpen]).toEqual([2000, 1, false]);
});

test('speeds up again with each good response', () => {
  const { gate } = gateOf({}, { pace: { ...NEW_PACE, slowdownMs: 1000 } });
  gate.recordResponse(503, 10, null);
  expect(gate.delay).toBe(1000);
  gate.recordResponse(200, 10, null);
  expect(gate.delay).toBe(700);
});

test('pauses for the longest Retry-After, with no lasting slow-down', () => {
  const { gate } = gateOf();
  gate.slowDown(MAX_RETRY_AFTER_MS, 0);
  gate.slowDown(1000, 0);
  expect([gate.readyAt, gate.delay, gate.closedUntil]).toEqual([MAX_RETRY_AFTER_MS, 0, null]);
});

test.each([
  [DAY_MS, DAY_MS],
  [365 * DAY_MS, 30 * DAY_MS],
])('closes a host whose Retry-After is %d ms for %d ms', (retryAfter, closedMs) => {
  const { gate } = gateOf();
  gate.slowDown(retryAfter, 5000);
  expect([gate.closedUntil, gate.readyAt]).toEqual([5000 + closedMs, 0]);
});

test('stops waiting when the fetcher stops', async () => {
  const { gate, clock, stop } = gateOf({}, { waitMs: 60_000 });
  const turn = gate.waitForTurn(gate.newConnection());
  stop.abort();
  expect([await turn, clock.monotonic()]).toEqual([false, 0]);
});
