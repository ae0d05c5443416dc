import type { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { Log } from '@crawlfleet/model';
import { Queue } from 'bullmq';
import { isParseQueue, type QueueName, type Queues } from './queues.ts';
import { RedisServer } from './redis-connection.ts';
import { consumeFromRedis, withinCloseTimeout, type RedisConsumer } from './redis-consumer.ts';
import { redisWaking } from './redis-wake.ts';

export async function openRedisQueues(
  redisUrl: string,
  namespace: string,
  log: Log,
): Promise<Queues & { boardAdapters(): Promise<BullMQAdapter[]> }> {
  const server = new RedisServer(redisUrl, log);
  const connection = await server.connectFailingFast();
  // The braces are a hash tag: in cluster mode, the keys of one script must share a slot.
  const prefix = `crawlfleet:{${namespace}}`;
  const waking = redisWaking(server, connection, `${prefix}:wake`);
  const consumers = new Map<RedisConsumer<unknown>, QueueName>();

  const openQueue = (name: string): Queue =>
    new Queue(name, {
      connection,
      prefix,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      // Nothing reads the events. After a wipe, BullMQ's own bound of 10,000 holds.
      streams: { events: { maxLen: 100 } },
      skipVersionCheck: true,
      skipWaitingForReady: true,
    }).on('error', () => {}); // The connection reports its own errors.
  const queues = new Map(['fetch', 'render', 'parse'].map((name) => [name, openQueue(name)]));
  const queueOf = (name: string): Queue => {
    const queue = queues.get(name) ?? openQueue(name);
    queues.set(name, queue);
    return queue;
  };

  async function ask<Answer>(question: () => Promise<Answer>): Promise<Answer> {
    try {
      return await question();
    } catch (error) {
      throw server.unavailable(connection.status === 'ready' ? error : 'the connection is lost');
    }
  }

  // A parser beside the fetcher has the bytes in memory, so an idle one is the best there is. Offers always go through
  // Redis, since fetchers on other machines would otherwise get none.
  const handOver = (name: QueueName, job: unknown): boolean =>
    isParseQueue(name) && [...consumers].some(([consumer, queue]) => queue === name && consumer.takeIfIdle(job));

  return {
    shared: true,
    async send(name, jobs) {
      const rest = jobs.filter((job) => !handOver(name, job));
      if (rest.length > 0) await ask(() => queueOf(name).addBulk(rest.map((data) => ({ name, data }))));
    },
    consume(name, concurrency, handle) {
      const consumer = consumeFromRedis({ server, prefix, log }, name, concurrency, handle);
      consumers.set(consumer, name);
      return { stop: () => consumer.stop().finally(() => consumers.delete(consumer)) };
    },
    depth: (name) => ask(() => queueOf(name).getWaitingCount()),
    wake: waking.wake,
    onWake: waking.onWake,
    async boardAdapters() {
      const { BullMQAdapter } = await import('@bull-board/api/bullMQAdapter');
      return [...queues.values()].map((queue) => new BullMQAdapter(queue, { readOnlyMode: true }));
    },
    async close() {
      await Promise.all([...consumers.keys()].map((consumer) => consumer.stop()));
      await withinCloseTimeout(waking.close());
      await Promise.all([...queues.values()].map((queue) => queue.close()));
      connection.disconnect();
    },
  };
}
