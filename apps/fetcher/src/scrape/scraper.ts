import { setMaxListeners } from 'node:events';
import { HttpClient } from '@crawlfleet/http';
import {
  CrawlfleetError,
  noMeter,
  silentLog,
  UsageError,
  type Log,
  type Meter,
  type ScrapeAccess,
  type Scraped,
  type Scraper,
  type Settings,
} from '@crawlfleet/model';
import { systemClock, type SessionTools } from '@crawlfleet/session';
import { SPARE_CORES, ThreadPool, type LoadedPlugin } from '@crawlfleet/threads';
import {
  isSchemeless,
  maskTypedUrl,
  mergeCredentials,
  originOf,
  parseSeedReference,
  resolveUrl,
  seedUrlOf,
  strippedParams,
  withoutUserinfo,
  type UrlRefusal,
} from '@crawlfleet/url';
import { LRUCache } from 'lru-cache';
import { Browser } from '../browser.ts';
import { hostsInMemory, type ScrapeHosts } from './hosts.ts';
import { scrapePage } from './scrape.ts';
import { Sessions, type RobotsCache } from './sessions.ts';

export interface ScraperOptions {
  /** The path of Chromium or Chrome. It starts when a page first needs it. */
  browser?: string;
  /** By default they are kept in memory, which no other scraper knows of. */
  hosts?: ScrapeHosts;
  /** Gives the plug-in that the setting `plugin` names. */
  pluginOf?: (id: string) => LoadedPlugin | undefined;
  /** For a caller that has other work for them. The scraper closes them. */
  threads?: ThreadPool;
  log?: Log;
  meter?: Meter;
}

export function createScraper(options: ScraperOptions = {}): Scraper {
  const { hosts = hostsInMemory(), threads = new ThreadPool(SPARE_CORES), log = silentLog, meter = noMeter } = options;
  const browser = options.browser === undefined ? undefined : new Browser(options.browser, log);
  const client = new HttpClient();
  const robots: RobotsCache = new LRUCache({
    ttl: 3_600_000,
    maxSize: 8_000_000,
    sizeCalculation: (text, key) => key.length + text.length + 200,
  });
  const running = new Map<AbortController, Promise<Scraped>>();
  let [lastId, isClosed] = [0, false];
  const closed = (): Error => new CrawlfleetError('scraper_closed', 'The scraper has been closed.');

  async function scrape(typed: string, settings: Settings, { trusted, signal }: ScrapeAccess): Promise<Scraped> {
    if (isClosed) throw closed();
    signal?.throwIfAborted();
    const { url, origins, mayTryHttps } = seedOf(typed, settings);
    if (settings.render !== 'never' && !browser)
      throw new UsageError('no_browser', 'Rendering needs a browser, and there is none.', 'render');
    const plugin = settings.plugin === null ? undefined : options.pluginOf?.(settings.plugin);
    if (settings.plugin !== null && !plugin)
      throw new UsageError('plugin_missing', `The plug-in ${settings.plugin} is not loaded.`, 'plugin');

    // Node 20's AbortSignal.any would keep a little of each scrape for as long as the scraper lives.
    const stop = new AbortController();
    const leave = (): void => stop.abort(signal?.reason);
    signal?.addEventListener('abort', leave);
    setMaxListeners(0, stop.signal);
    const tools: SessionTools = {
      client,
      meter,
      clock: systemClock,
      stopping: stop.signal,
      aborting: stop.signal,
      inSlot: (_settings, request) => request(),
    };
    const sessions = new Sessions({ url, origins, trusted }, settings, tools, { hosts, robots });
    const context = { id: ++lastId, settings, tools, sessions, threads, plugin, browser };
    const scraping = scrapePage(url, mayTryHttps, context);
    running.set(stop, scraping);
    try {
      return await scraping;
    } finally {
      running.delete(stop);
      signal?.removeEventListener('abort', leave);
    }
  }

  async function close(): Promise<void> {
    isClosed = true;
    for (const stop of running.keys()) stop.abort(closed());
    await Promise.allSettled(running.values());
    client.close();
    await Promise.all([threads.close(), browser?.close()]);
  }

  return { scrape, close };
}

function seedOf(typed: string, settings: Settings): { url: string; origins: string[]; mayTryHttps: boolean } {
  const usable = (url: string | UrlRefusal): string => {
    if (typeof url === 'string') return url;
    const shown = JSON.stringify(maskTypedUrl(typed).slice(0, 200));
    throw new UsageError(url.code, `${shown} is not usable. ${url.message}`, 'url');
  };
  const reference = usable(parseSeedReference(typed));
  const rules = { stripParam: strippedParams(settings), keepsRoute: settings.render !== 'never' };
  const url = usable(resolveUrl(seedUrlOf(reference), undefined, rules));
  const credentials = withoutUserinfo(reference) === reference ? [] : mergeCredentials([], [reference]);
  return { url, origins: [originOf(url), ...credentials], mayTryHttps: isSchemeless(reference) };
}
