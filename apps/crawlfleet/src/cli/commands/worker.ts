import { UnavailableError, UsageError, type Role } from '@crawlfleet/model';
import { createMetrics, retryWhileUnavailable, serveMetrics, type Services } from '@crawlfleet/runtime';
import { connected, type GlobalFlags } from '../connection.ts';
import { browserOfWorker } from '../../browser.ts';
import { loadPlugins } from '../../plugins.ts';
import { untilAborted, whileRunning } from '../../roles.ts';
import type { ServeOptions } from '../../serve-options.ts';
import { INTERRUPTED, stopSignal } from '../signals.ts';

interface WorkerFlags extends GlobalFlags, Pick<ServeOptions, 'concurrency' | 'threads' | 'browser' | 'plugin'> {
  metricsPort?: number;
  metricsHost: string;
  maxJobs?: number;
}

/** Servers that start together with their workers may need a moment. */
const STARTUP_WAIT_MS = 5000;
/** A server that has gone silent must not hold a stopping worker. What it could not commit is done again by others. */
const MAX_DRAIN_MS = 14_000;

export async function worker(role: Role, flags: WorkerFlags): Promise<void> {
  const { metricsPort, metricsHost, concurrency, threads, maxJobs } = flags;
  if (!flags.databaseUrl || !flags.redisUrl) {
    throw new UsageError(
      'not_a_fleet',
      `A ${role} needs --database-url and --redis-url; without a fleet, \`crawl\` or \`serve\` runs every role.`,
    );
  }
  const plugins = await loadPlugins(flags.plugin);
  const browser = role === 'fetcher' ? await browserOfWorker(flags) : undefined;
  const stop = stopSignal();
  const meter = metricsPort === undefined ? undefined : await createMetrics();
  const work = async (services: Services): Promise<void> => {
    const server = meter && (await serveMetrics(meter, services, metricsHost, metricsPort ?? 0));
    try {
      await whileRunning([role], services, { concurrency, threads, maxJobs, plugins, browser }, stop, (over) => {
        services.log.info(
          { role, browser, plugins: flags.plugin && plugins.map(({ id }) => id), metrics: server?.address() },
          `The ${role} is running.`,
        );
        return untilAborted(over);
      });
    } finally {
      server?.close().closeAllConnections();
    }
    services.log.info({ role }, `The ${role} has stopped.`);
  };
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), STARTUP_WAIT_MS).unref();
  stop.addEventListener('abort', () => {
    giveUp.abort();
    setTimeout(() => process.exit(stop.reason === INTERRUPTED ? INTERRUPTED : 0), MAX_DRAIN_MS).unref();
  });
  await retryWhileUnavailable(
    () => connected(flags, { roles: 'some', meter }, work),
    giveUp.signal,
    () => {},
  ).catch((error: unknown) => {
    if (!(stop.aborted && error instanceof UnavailableError)) throw error;
  });
  if (stop.reason === INTERRUPTED) process.exitCode = INTERRUPTED;
}
