import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ROLES, UsageError } from '@crawlfleet/model';
import { createMetrics } from '@crawlfleet/runtime';
import { isLoopback, serveSampleWeb, startCrawl, startWebServer, type Context } from '@crawlfleet/web';
import { connected, type ConnectionOptions } from '../connection.ts';
import { untilAborted, whileRunning } from '../../roles.ts';
import { INTERRUPTED, stopSignal } from '../signals.ts';
import { say } from '../terminal.ts';

interface ServeFlags extends ConnectionOptions {
  host: string;
  port: number;
  token?: string;
  allowPrivate?: boolean;
  concurrency?: number;
  threads?: number;
}

async function serveUntilStopped(
  flags: ServeFlags,
  announce: (url: string, context: Context) => Promise<void> | void,
): Promise<void> {
  const { host, port, allowPrivate = false, concurrency, threads } = flags;
  const token = flags.token || undefined;
  if (token === undefined && !isLoopback(host)) {
    throw new UsageError('token_needed', `Others could reach ${host}, so give --token too.`, 'host');
  }
  const stop = stopSignal();
  const metrics = await createMetrics();
  await connected(flags, { create: true, roles: flags.redisUrl ? 'some' : 'all', meter: metrics }, async (services) => {
    const context = { ...services, metrics, host, token, allowPrivate };
    const server = await startWebServer(context, port);
    try {
      await whileRunning(
        services.queues.shared ? [] : ROLES,
        services,
        { concurrency, threads },
        stop,
        async (over) => {
          await announce(server.url, context);
          await untilAborted(over);
        },
      );
    } finally {
      await server.close();
    }
  });
  if (stop.reason === INTERRUPTED) process.exitCode = INTERRUPTED;
}

export function serve(flags: ServeFlags): Promise<void> {
  return serveUntilStopped(flags, (url) => say(`The dashboard is at ${url}`));
}

/** It keeps its data in a temporary folder, whatever the environment names. */
export async function demo({ port, logLevel }: ServeFlags): Promise<void> {
  const dataDir = await fs.mkdtemp(path.join(os.tmpdir(), 'crawlfleet-demo-'));
  const web = await serveSampleWeb();
  // A proxy could not reach this machine's loopback.
  process.env['no_proxy'] = [process.env['no_proxy'] || process.env['NO_PROXY'], '127.0.0.0/8'].filter(Boolean).join();
  try {
    await serveUntilStopped(
      { dataDir, logLevel, host: '127.0.0.1', port, allowPrivate: true },
      async (url, context) => {
        await startCrawl(context, 'demo', web.seeds, { delay: 250, retries: 2 });
        say(
          `The dashboard is at ${url}`,
          `It is crawling ${web.seeds.length} sample sites. Search for 图书馆 or harbour; Ctrl-C ends the demo.`,
        );
      },
    );
  } finally {
    web.close();
    await fs.rm(dataDir, { recursive: true, force: true });
  }
}
