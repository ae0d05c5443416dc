import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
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

/** The real server, behind a relay that gives it another version. That must be as long as the real one, once padded. */
async function redisOfVersion(version: string) {
  const url = new URL(inject('redisUrl'));
  const [port, host] = [Number(url.port), url.hostname];
  const relay = net.createServer((client) => {
    const server = net.connect(port, host).setEncoding('latin1');
    const rewrite = (text) => text.replace(/(?<=redis_version:)\S+/, (real) => version.padEnd(real.length));
    server.on('data', (text) => client.write(rewrite(text), 'latin1'));
    client.pipe(server).on('error', () => client.destroy());
    client.on('error', () => {}).on('close', () => server.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  url.host = `127.0.0.1:${relay.address().port}`;
  return { redisUrl: url.href, namespace: randomUUID(), log: silentLog };
}

describe.skipIf(!hasServers)('queues in Redis', () => {
  test('need version 5', async () => {
    await expect(openQueues(await redisOfVersion('4.0.9'))).rejects.toMatchObject({
      code: 'redis_unsupported',
      message: expect.stringContaining('is version 4.0.9, which is too old: use 5.0 or later.'),
    });
    for (const version of ['5.0.0', '10.0']) await (await openQueues(await redisOfVersion(version))).close();
  });

  test("give a job straight to the sender's own parser only while that is idle", async () => {
    const [own, other] = await openTwice();
    const taken: string[] = [];
    const consumer = own.consume('parse', 1, async ({ entries }) => void taken.push(...entries));
    const sending = own.send('parse', [{ entries: ['1'] }, { entries: ['2'] }]);
    await Promise.resolve();
    expect(taken).toEqual(['1']);
    await sending;
    await expect.poll(() => taken).toEqual(['1', '2']);

    await consumer.stop();
    await own.send('parse', [{ entries: ['3'] }]);
    other.consume('parse', 1, async ({ entries }) => void taken.push(`other ${entries[0]}`));
    await expect.poll(() => taken).toEqual(['1', '2', 'other 3']);
  });

  test('leave no connection behind when a consumer stops during an outage', async () => {
    const url = new URL(inject('redisUrl'));
    const [port, host] = [Number(url.port), url.hostname];
    const clients = new Set<net.Socket>();
    let [isSilent, isBlocked] = [false, false];
    const relay = net.createServer((client) => {
      clients.add(client.on('error', () => {}).on('close', () => clients.delete(client)));
      client.on('data', (data) => (isBlocked ||= /bzpopmin\r\n\$\d+\r\ncrawlfleet/i.test(String(data))));
      if (isSilent) return;
      const server = net.connect(port, host).on('error', () => client.destroy());
      client.pipe(server).pipe(client);
      client.on('close', () => server.destroy());
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    url.host = `127.0.0.1:${relay.address().port}`;
    const queues = await openQueues({ redisUrl: url.href, namespace: randomUUID(), log: silentLog });
    queues.consume('fetch', 1, async () => {});
    await expect.poll(() => isBlocked).toBe(true);

    isSilent = true;
    for (const client of clients) client.destroy();
    // After two seconds BullMQ gives up its blocked read, and waits to connect again.
    await sleep(2500);
    isSilent = false;
    await queues.close();
    await sleep(500);
    await expect.poll(() => clients.size, { timeout: 3000 }).toBe(0);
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
