import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { coalesce } from './coalesce.ts';
import type { Queues } from './queues.ts';
import { RESPONSE_TIMEOUT_MS, type RedisServer } from './redis-connection.ts';

type Waking = Pick<Queues, 'wake' | 'onWake'> & { close(): Promise<void> };

const ignore = (): void => {};

/** Wake-up calls: directly within a process, and on a Redis channel to others. Only a listener opens a connection for it. */
export function redisWaking(server: RedisServer, publisher: Redis, channel: string): Waking {
  const ownId = randomUUID();
  const listeners = new Set<() => void>();
  const notify = coalesce(() => listeners.forEach((listener) => listener()));
  const publishSoon = coalesce(publish);
  let isOwed = false;
  let subscriber: Redis | undefined;
  const closed = new AbortController();

  async function publish(): Promise<void> {
    if (!isOwed) return;
    isOwed = false;
    await publisher.publish(channel, ownId).catch(ignore);
  }

  function subscribe(): Redis {
    const subscriber = server.connectRetrying(closed.signal);
    subscriber.on('message', (_, sender) => sender !== ownId && notify());
    // Wake-ups may have been missed while disconnected, so each new subscription triggers one.
    subscriber.on('ready', () => void subscriber.subscribe(channel).then(notify, ignore));
    // A subscriber never writes, so it would not notice a connection that was dropped without a reset.
    const pings = setInterval(() => {
      if (subscriber.status === 'ready') subscriber.ping().catch(ignore);
    }, RESPONSE_TIMEOUT_MS);
    closed.signal.addEventListener('abort', () => clearInterval(pings));
    return subscriber;
  }

  return {
    wake() {
      notify();
      isOwed = true;
      publishSoon();
    },
    onWake(listener) {
      subscriber ??= subscribe();
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close() {
      listeners.clear();
      closed.abort();
      // A command that wakes the fleet and then exits must publish first.
      return publish();
    },
  };
}
