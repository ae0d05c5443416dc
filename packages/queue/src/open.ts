import type { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { Log } from '@crawlfleet/model';
import { localQueues } from './local-queues.ts';
import type { Queues } from './queues.ts';

export interface OpenQueues extends Queues {
  /** Read-only Bull Board adapters, or null when the queues are in this process. */
  boardAdapters(): Promise<BullMQAdapter[] | null>;
}

export interface QueueOptions {
  redisUrl: string | undefined;
  /** Keeps apart the fleets that share one Redis. */
  namespace: string;
  log: Log;
}

export async function openQueues({ redisUrl, namespace, log }: QueueOptions): Promise<OpenQueues> {
  if (redisUrl === undefined) return { ...localQueues(log), boardAdapters: async () => null };
  const { openRedisQueues } = await import('./redis-queues.ts');
  return openRedisQueues(redisUrl, namespace, log);
}
