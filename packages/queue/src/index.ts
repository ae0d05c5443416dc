export { localQueues } from './local-queues.ts';
export { openQueues, type OpenQueues } from './open.ts';
export type { Queues } from './queues.ts';
