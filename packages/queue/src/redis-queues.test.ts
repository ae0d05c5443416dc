import { randomUUID } from 'node:crypto';
import { silentLog } from '@crawlfleet/model';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { hasServers } from '../../../test/support/servers.ts';
import { openQueues } from './open.ts';

/** As two processes of one fleet would have them. */
async function openTwice() {
  const options = { redisUrl: inject('redisUrl'), namespace: randomUUID(), log: silentLog };
  const both = await Promise.all([openQueues(options), openQueues(options)]);
  for (const queues of both) onTestFinished(() => queues.close());
  return both;
}

describe.skipIf(!hasServers)('queues in Redis', () => {
  test("give a job straight to the sender's own parser only while that is idle", async () => {
    const [own, other] = await openTwice();
    const taken: string[] = [];
    const consumer = own.consume('parse', 1, async ({ segments }) => void taken.push(...segments));
    const sending = own.send('parse', [{ segments: ['1'] }, { segments: ['2'] }]);
    await Promise.resolve();
    expect(taken).toEqual(['1']);
    await sending;
    await expect.poll(() => taken).toEqual(['1', '2']);

    await consumer.stop();
    await own.send('parse', [{ segments: ['3'] }]);
    other.consume('parse', 1, async ({ segments }) => void taken.push(`other ${segments[0]}`));
    await expect.poll(() => taken).toEqual(['1', '2', 'other 3']);
  });

  test('wake the schedulers of this process and of others', async () => {
    const both = await openTwice();
    const listeners = both.map((queues) => {
      const listener = vi.fn<() => void>();
      queues.onWake(listener);
      return listener;
    });
    const wakeUps = () => listeners.map(({ mock }) => mock.calls.length);
    // Each subscription begins with one.
    await expect.poll(wakeUps).toEqual([1, 1]);
    both[0].wake();
    await expect.poll(wakeUps).toEqual([2, 2]);
  });
});
