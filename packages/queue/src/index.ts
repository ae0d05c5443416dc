export { localQueues } from './local-queues.ts';
export { openQueues, type OpenQueues } from './open.ts';
export { parseQueueOf, sendToParsers, type Queues } from './queues.ts';
