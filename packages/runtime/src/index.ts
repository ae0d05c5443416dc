export { createMetrics } from './create-metrics.ts';
export { listenFailure } from './listen-failure.ts';
export { serveMetrics } from './metrics-server.ts';
export type { Metrics } from './metrics.ts';
export { hasEnded } from './process-space.ts';
export { retryWhileUnavailable, sleep } from '@crawlfleet/model';
export type { Services } from './services.ts';
export { Wakeup } from './wakeup.ts';
export { WorkerRuntime } from './worker-runtime.ts';
