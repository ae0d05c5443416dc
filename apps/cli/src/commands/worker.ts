import { UsageError } from '@crawlfleet/core/errors';
import type { Role } from '@crawlfleet/core/workers';
import { connected, type Place } from '../place.ts';
import { untilAborted, whileRunning } from '../roles.ts';
import { INTERRUPTED, stopSignal } from '../signals.ts';

interface WorkerFlags extends Place {
  metricsPort?: number;
  metricsHost: string;
  concurrency?: number;
  threads?: number;
  maxJobs?: number;
}

export async function worker(role: Role, flags: WorkerFlags): Promise<void> {
  const { metricsPort, metricsHost, concurrency, threads, maxJobs } = flags;
  if (!flags.databaseUrl || !flags.redisUrl) {
    throw new UsageError(
      'not_a_fleet',
      `A ${role} needs --database-url and --redis-url; without a fleet, \`crawl\` or \`serve\` runs every role.`,
    );
  }
  const stop = stopSignal();
  const meter = metricsPort === undefined ? undefined : new (await import('@crawlfleet/telemetry/metrics')).Metrics();
  await connected(flags, { roles: 'some', meter }, async (services) => {
    const { serveMetrics } = await import('@crawlfleet/telemetry/metrics-server');
    const server = meter && (await serveMetrics(meter, services, metricsHost, metricsPort ?? 0));
    try {
      await whileRunning([role], services, { concurrency, threads, maxJobs }, stop, (over) => {
        services.log.info({ role, metrics: server?.address() }, `The ${role} is running.`);
        return untilAborted(over);
      });
    } finally {
      server?.close().closeAllConnections();
    }
    services.log.info({ role }, `The ${role} has stopped.`);
  });
  if (stop.reason === INTERRUPTED) process.exitCode = INTERRUPTED;
}
