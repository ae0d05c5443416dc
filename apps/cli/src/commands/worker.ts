import { UnavailableError, UsageError } from '@crawlfleet/core/errors';
import { patiently } from '@crawlfleet/core/patience';
import type { Role } from '@crawlfleet/core/workers';
import type { Services } from '@crawlfleet/telemetry/services';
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

/** Servers that start together with their workers may need a moment. */
const STARTING_PATIENCE_MS = 5000;
/** A server that has gone silent must not hold a stopping worker. What it could not commit is done again by others. */
const LONGEST_DRAIN_MS = 14_000;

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
  const work = async (services: Services): Promise<void> => {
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
  };
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), STARTING_PATIENCE_MS).unref();
  stop.addEventListener('abort', () => {
    giveUp.abort();
    setTimeout(() => process.exit(stop.reason === INTERRUPTED ? INTERRUPTED : 0), LONGEST_DRAIN_MS).unref();
  });
  await patiently(
    () => connected(flags, { roles: 'some', meter }, work),
    giveUp.signal,
    () => {},
  ).catch((error: unknown) => {
    if (!(stop.aborted && error instanceof UnavailableError)) throw error;
  });
  if (stop.reason === INTERRUPTED) process.exitCode = INTERRUPTED;
}
