import type { Metrics } from './metrics.ts';

/** Loads prom-client only in a process that serves metrics. */
export async function createMetrics(): Promise<Metrics> {
  return new (await import('./metrics.ts')).Metrics();
}
