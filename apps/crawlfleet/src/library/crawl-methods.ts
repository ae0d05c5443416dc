// The client's methods that change a crawl.
import {
  addSeeds,
  banHost,
  cancelCrawl,
  changeSettings,
  copyCrawl,
  crawlReport,
  getCrawl,
  heldBackWarnings,
  pauseCrawl,
  reloadCrawl,
  removeCrawl,
  reparseRenders,
  resumeCrawl,
  retryUrls,
  startOrResumeCrawl,
  startRecrawl,
  startReparse,
  unbanHost,
  type Context,
  type Crawl,
  type CrawlReport,
} from '@crawlfleet/client';
import type { Settings, SettingsInput } from '@crawlfleet/model';
import { checkBrowser } from '../browser.ts';
import { requirePlugin } from '../plugins.ts';
import { runCrawl, runReparse } from '../run.ts';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { checkKeys, checkText, requestIn, RUN_KEYS, seedsIn, settingsIn } from './input.ts';
import type { RunOptions } from './options.ts';

type Names =
  | 'crawl'
  | 'add'
  | 'retry'
  | 'recrawl'
  | 'reparse'
  | 'pause'
  | 'resume'
  | 'cancel'
  | 'delete'
  | 'copy'
  | 'set'
  | 'ban'
  | 'unban';

export function crawlMethods(context: Context, calls: Calls): Pick<Client, Names> {
  const named = (name: string): Promise<Crawl> => getCrawl(context, checkText('name', name));
  const reportOn = async (crawl: Crawl): Promise<CrawlReport> =>
    crawlReport(context, await reloadCrawl(context, crawl));

  /** Answers with the crawl's status afterwards, and whatever the change has to add. */
  function change<More extends object | void>(
    name: string,
    work: (crawl: Crawl, signal: AbortSignal) => Promise<More>,
    options?: RunOptions,
  ): Promise<CrawlReport & More> {
    return calls.run(async (signal) => {
      const crawl = await named(name);
      const more = await work(crawl, signal);
      return { ...(await reportOn(crawl)), ...more };
    }, options?.signal);
  }

  async function run(crawl: Crawl, { detach, browser }: RunOptions, signal: AbortSignal): Promise<void> {
    if (!detach && (await reloadCrawl(context, crawl)).state === 'running')
      await runCrawl(context, crawl, { signal, browser });
  }

  /** Refuses before anything is changed, if the crawl is to run here and its plug-in, or the browser that is asked for, is missing. */
  async function settingsToRun(crawl: Crawl, options: SettingsInput & RunOptions): Promise<Partial<Settings>> {
    const settings = await settingsIn(options, RUN_KEYS);
    if (settings.plugin === undefined && !options.detach) await requirePlugin(context, crawl);
    await checkBrowser(context, settings, options);
    return settings;
  }

  async function crawlOrAll(options: { crawl?: string }): Promise<Crawl | null> {
    checkKeys(options, ['crawl']);
    return options.crawl === undefined ? null : named(options.crawl);
  }

  return {
    crawl: (seeds, options = {}) =>
      calls.run(async (signal) => {
        const request = await requestIn(seeds, options, RUN_KEYS);
        await checkBrowser(context, request.settings, options);
        const { crawl } = await startOrResumeCrawl(context, request);
        await run(crawl, options, signal);
        return reportOn(crawl);
      }, options.signal),
    add: (name, seeds) =>
      change(name, async (crawl) => ({
        added: await addSeeds(context, crawl, seedsIn(seeds)),
        warnings: await heldBackWarnings(context, crawl, 'seeds'),
      })),
    retry(name, options = {}) {
      const work = async (crawl: Crawl, signal: AbortSignal): Promise<{ retried: number; warnings: string[] }> => {
        checkKeys(options, ['host', 'code', 'plugin', ...RUN_KEYS]);
        await changeSettings(
          context,
          crawl,
          await settingsToRun(crawl, { plugin: options.plugin, detach: options.detach }),
        );
        const retried = await retryUrls(context, crawl, options);
        await run(crawl, options, signal);
        return { retried, warnings: await heldBackWarnings(context, crawl, 'retries') };
      };
      return change(name, work, options);
    },
    recrawl(name, options = {}) {
      const work = async (crawl: Crawl, signal: AbortSignal): Promise<void> => {
        await startRecrawl(context, crawl, await settingsToRun(crawl, options));
        await run(crawl, options, signal);
      };
      return change(name, work, options);
    },
    reparse(name, options = {}) {
      const work = async (crawl: Crawl, signal: AbortSignal): Promise<void> => {
        const settings = await settingsToRun(crawl, options);
        await startReparse(context, crawl, settings);
        if (reparseRenders(settings)) await run(crawl, options, signal);
        else if (!options.detach) await runReparse(context, crawl, { signal });
      };
      return change(name, work, options);
    },
    pause: (name) => change(name, (crawl) => pauseCrawl(context, crawl)),
    resume: (name) => change(name, (crawl) => resumeCrawl(context, crawl)),
    cancel: (name) => change(name, (crawl) => cancelCrawl(context, crawl)),
    delete: (name) =>
      calls.run(async () => {
        await removeCrawl(context, await named(name));
      }),
    copy: (name, options) =>
      calls.run(async (signal) => {
        checkKeys(options, ['to', 'toArchiveUrl', 'onProgress', 'signal']);
        return copyCrawl(context, await named(name), { ...options, signal });
      }, options?.signal),
    set: (name, settings) =>
      change(name, async (crawl) => ({
        changed: await changeSettings(context, crawl, await settingsIn(settings, [])),
      })),
    ban: (host, options = {}) =>
      calls.run(async () => {
        const crawl = await crawlOrAll(options);
        return { host: await banHost(context, checkText('host', host), crawl), crawl: crawl?.name ?? null };
      }),
    unban: (host, options = {}) =>
      calls.run(async () => unbanHost(context, checkText('host', host), await crawlOrAll(options))),
  };
}
