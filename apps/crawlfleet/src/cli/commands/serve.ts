import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Context } from '@crawlfleet/client';
import { createMetrics } from '@crawlfleet/runtime';
import { recrawlWhenFinished, SAMPLE_PLUGIN, sampleTour, serveSampleWeb, startSampleCrawls } from '@crawlfleet/web';
import { browserOfWorker } from '../../browser.ts';
import type { ServeOptions } from '../../serve-options.ts';
import { checkServeOptions, serveUntil } from '../../serve.ts';
import { connected, type GlobalFlags } from '../connection.ts';
import { INTERRUPTED, stopSignal } from '../signals.ts';
import { say } from '../terminal.ts';
import { keepHeapSmall } from '../v8-flags.ts';

type ServeFlags = GlobalFlags & ServeOptions;

async function serveUntilStopped(
  flags: ServeFlags,
  announce: (url: string, context: Context, over: AbortSignal) => Promise<void> | void,
): Promise<void> {
  checkServeOptions(flags);
  keepHeapSmall();
  const stop = stopSignal();
  const metrics = await createMetrics();
  await connected(flags, { create: true, roles: flags.redisUrl ? 'some' : 'all', meter: metrics }, (context) =>
    serveUntil({ ...context, metrics }, flags, stop, (url, over) => announce(url, context, over)),
  );
  if (stop.reason === INTERRUPTED) process.exitCode = INTERRUPTED;
}

export function serve(flags: ServeFlags): Promise<void> {
  return serveUntilStopped(flags, (url) => say(`The dashboard is at ${url}`));
}

/** It keeps its data in a temporary folder, whatever the environment names. */
export async function demo({ port, logLevel, browser }: ServeFlags): Promise<void> {
  const hasBrowser = (await browserOfWorker({ browser })) !== undefined;
  const dataDir = await fs.mkdtemp(path.join(os.tmpdir(), 'crawlfleet-demo-'));
  const web = await serveSampleWeb();
  // A proxy could not reach this machine's loopback.
  process.env['no_proxy'] = [process.env['no_proxy'] || process.env['NO_PROXY'], '127.0.0.0/8'].filter(Boolean).join();
  try {
    const plugin = path.join(dataDir, 'plugin.mjs');
    await fs.writeFile(plugin, SAMPLE_PLUGIN.source);
    await serveUntilStopped(
      { dataDir, logLevel, host: '127.0.0.1', port, browser, allowPrivate: true, plugin: [plugin] },
      async (url, context, over) => {
        const shop = await startSampleCrawls(context, web, hasBrowser);
        const tour = sampleTour(web, hasBrowser);
        const width = Math.max(...tour.map(([what]) => what.length));
        say(
          `The dashboard is at ${url}`,
          'It is crawling sample sites on this machine. Search for 图书馆 or harbour; Ctrl-C ends the demo.',
          ...tour.map(([what, page]) => `  ${what.padEnd(width)}  ${url}${page}`),
          `A page to scrape: ${web.shop}compass`,
          ...(hasBrowser ? [] : ['With Chromium or Chrome installed, it would show screenshots too.']),
        );
        await recrawlWhenFinished(context, shop, over);
      },
    );
  } finally {
    web.close();
    await fs.rm(dataDir, { recursive: true, force: true });
  }
}
