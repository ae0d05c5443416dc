// The dashboard, with the roles that a process without Redis must run itself.
import type { Context } from '@crawlfleet/client';
import { createScraper, hostsOfFleet } from '@crawlfleet/fetcher';
import { ROLES, UsageError } from '@crawlfleet/model';
import type { Metrics } from '@crawlfleet/runtime';
import { isLoopback, startWebServer } from '@crawlfleet/web';
import { browserOfWorker } from './browser.ts';
import { loadPlugins } from './plugins.ts';
import { untilAborted, whileRunning } from './roles.ts';
import { DEFAULT_HOST, DEFAULT_PORT, type ServeOptions } from './serve-options.ts';
import { standInForFleet } from './stand-in.ts';

export function checkServeOptions({ host, token }: ServeOptions): void {
  if (token || host === undefined || isLoopback(host)) return;
  throw new UsageError('token_needed', `Others could reach ${host}, so give --token too.`, 'host');
}

/** Serves until the signal. `onListening` gets the dashboard's URL once the roles run too. */
export async function serveUntil(
  context: Context & { metrics: Metrics },
  options: ServeOptions,
  signal: AbortSignal,
  onListening: (url: string, over: AbortSignal) => Promise<void> | void,
): Promise<void> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT, token, allowIgnoreRobots, concurrency, threads } = options;
  const access = options.allowPrivate ? 'private' : 'public';
  const plugins = await loadPlugins(options.plugin);
  const browser = await browserOfWorker(options);
  const scraper = createScraper({
    browser,
    hosts: await hostsOfFleet(context),
    log: context.log,
    meter: context.meter,
  });
  const server = await startWebServer(
    {
      ...context,
      scraper,
      scraperRenders: browser !== undefined,
      access,
      allowIgnoreRobots,
      plugins: plugins.map(({ id }) => id),
      host,
      token: token || undefined,
    },
    port,
  );
  try {
    const roles = context.queues.shared ? [] : ROLES;
    const roleOptions = { concurrency, threads, plugins, browser };
    await whileRunning(roles, context, roleOptions, signal, async (over) => {
      await onListening(server.url, over);
      await (context.queues.shared ? standInForFleet(context, roleOptions, over) : untilAborted(over));
    });
  } finally {
    await server.close();
    await scraper.close();
  }
}
