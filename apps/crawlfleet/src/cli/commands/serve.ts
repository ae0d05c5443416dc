import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { parseSeeds, startCrawl, type Context } from '@crawlfleet/client';
import { createMetrics } from '@crawlfleet/runtime';
import { SAMPLE_PLUGIN, serveSampleWeb } from '@crawlfleet/web';
import type { ServeOptions } from '../../serve-options.ts';
import { checkServeOptions, serveUntil } from '../../serve.ts';
import { connected, type GlobalFlags } from '../connection.ts';
import { INTERRUPTED, stopSignal } from '../signals.ts';
import { say } from '../terminal.ts';
import { keepHeapSmall } from '../v8-flags.ts';

type ServeFlags = GlobalFlags & ServeOptions;

async function serveUntilStopped(
  flags: ServeFlags,
  announce: (url: string, context: Context) => Promise<void> | void,
): Promise<void> {
  checkServeOptions(flags);
  keepHeapSmall();
  const stop = stopSignal();
  const metrics = await createMetrics();
  await connected(flags, { create: true, roles: flags.redisUrl ? 'some' : 'all', meter: metrics }, (context) =>
    serveUntil({ ...context, metrics }, flags, stop, (url) => announce(url, context)),
  );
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
    const plugin = path.join(dataDir, 'plugin.mjs');
    await fs.writeFile(plugin, SAMPLE_PLUGIN.source);
    await serveUntilStopped(
      { dataDir, logLevel, host: '127.0.0.1', port, allowPrivate: true, plugin: [plugin] },
      async (url, context) => {
        const settings = { delay: 250, retries: 2, allowPrivate: true, sitemaps: true, plugin: SAMPLE_PLUGIN.name };
        await startCrawl(context, { name: 'demo', seeds: parseSeeds('local', web.seeds), settings });
        say(
          `The dashboard is at ${url}`,
          `It is crawling ${web.seeds.length} sample sites. Search for 图书馆 or harbour; Ctrl-C ends the demo.`,
          `Its reports: ${url}/crawls/demo/reports/broken`,
          `A page's links, Markdown and plug-in record: ${url}/crawls/demo/why?url=${web.seeds[0]}guide/1`,
        );
      },
    );
  } finally {
    web.close();
    await fs.rm(dataDir, { recursive: true, force: true });
  }
}
