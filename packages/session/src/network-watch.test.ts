import { expect, onTestFinished, test } from 'vitest';
import { TestClock } from '../../../test/support/clocks.ts';
import { ADDRESS, serveSite } from '../../../test/support/site.ts';
import { NetworkWatch, type Probe } from './network-watch.ts';

const TIMEOUT = { kind: 'unreachable', code: 'connect_timeout', message: '' } as const;
const silent: Probe = async () => false;

/** A watch that has heard from these addresses. */
function watchOf(addresses: string[], probe?: Probe, port = 80) {
  const [clock, stop, changes] = [new TestClock(), new AbortController(), [] as boolean[]];
  onTestFinished(() => stop.abort());
  const watch = new NetworkWatch(clock, stop.signal, (isDown) => changes.push(isDown), probe);
  for (const [index, address] of addresses.entries()) watch.recordResponse(`http://${index}.test:${port}/`, address);
  return { watch, clock, changes };
}

test('takes the silence of all known servers for an outage, until any response comes', async () => {
  const { watch, clock, changes } = watchOf(['a', 'b'], silent);
  expect([await watch.isToBlameFor(TIMEOUT, 0), changes]).toEqual([true, [true]]);
  clock.advance(1);
  watch.recordResponse('http://proxied.test/', null);
  await expect.poll(() => changes).toEqual([true, false]);
  expect(clock.monotonic()).toBeLessThan(5000);
});

test('takes a refusal for an answer, whether a request or a probe gets it', async () => {
  const refused = { ...TIMEOUT, code: 'connection_refused' };
  expect(await watchOf(['a', 'b'], silent).watch.isToBlameFor(refused, 0)).toBe(false);
  const site = await serveSite({});
  site.close();
  const { watch, changes } = watchOf([ADDRESS, `::ffff:${ADDRESS}`], undefined, site.port);
  expect([await watch.isToBlameFor(TIMEOUT, 0), changes]).toEqual([false, []]);
});

test('concludes nothing from one server with many names, or from servers last heard long ago', async () => {
  expect(await watchOf(['a', 'a', 'a'], silent).watch.isToBlameFor(TIMEOUT, 0)).toBe(false);
  const { watch, clock } = watchOf(['a', 'b'], silent);
  clock.advance(3_600_000);
  expect(await watch.isToBlameFor(TIMEOUT, clock.monotonic())).toBe(false);
});
