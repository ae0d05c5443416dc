// The client's methods that change a crawl.
import * as z from 'zod';
import {
  banHost,
  copyCrawl,
  crawlOrAll,
  crawlToDelete,
  getCrawl,
  operations,
  reloadCrawl,
  removeCrawl,
  reparseRenders,
  reportAfter,
  startOrResumeCrawl,
  throwIfTroubled,
  unbanHost,
  type Context,
  type Crawl,
  type CrawlReport,
} from '@crawlfleet/client';
import { banInput, retryInput, settingsInput, startInput } from '@crawlfleet/client/inputs';
import type { Settings } from '@crawlfleet/model';
import { runCrawl, runDeliveries, runningHere, runReparse } from '../run.ts';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { callback, check, checkText, inputIn, running, seedsIn, signal as stoppable, text } from './input.ts';
import type { RunOptions } from './options.ts';

type Names = keyof typeof operations | 'crawl' | 'delete' | 'copy' | 'ban' | 'unban';

const copyInput = z.strictObject({ to: text, toArchiveUrl: text, onProgress: callback, signal: stoppable });

export function crawlMethods(context: Context, calls: Calls): Pick<Client, Names> {
  const named = (name: string): Promise<Crawl> => getCrawl(context, checkText('name', name));

  function change<Result>(
    name: string,
    work: (crawl: Crawl, signal: AbortSignal) => Promise<Result>,
    options?: RunOptions,
  ): Promise<CrawlReport & Result> {
    return calls.run(async (signal) => {
      const crawl = await named(name);
      return reportAfter(context, crawl, work(crawl, signal));
    }, options?.signal);
  }

  async function run(crawl: Crawl, { detach, browser }: RunOptions, signal: AbortSignal): Promise<void> {
    if (detach) return;
    const now = await reloadCrawl(context, crawl);
    if (now.state !== 'running') return runDeliveries(context, now, signal);
    await throwIfTroubled(context, await runCrawl(context, crawl, { signal, browser }));
  }

  /** Unless `fetches` holds for the input, only the stored bytes are read. */
  async function changeAndRun<Input extends Partial<Settings>, Result>(
    name: string,
    operation: (context: Context, crawl: Crawl, input: Input) => Promise<Result>,
    schema: z.ZodObject & z.ZodType<Input>,
    options: RunOptions,
    fetches: (input: Input) => boolean = () => true,
  ): Promise<CrawlReport & Result> {
    const input = await inputIn(schema, options, running);
    async function work(crawl: Crawl, signal: AbortSignal): Promise<Result> {
      const result = await operation(runningHere(context, options), crawl, input);
      if (fetches(input)) await run(crawl, options, signal);
      else if (!options.detach) await runReparse(context, crawl, { signal });
      return result;
    }
    return change(name, work, options);
  }

  return {
    async crawl(seeds, options = {}) {
      const { name, ...settings } = await inputIn(startInput, options, running);
      const request = { name, seeds: seedsIn(seeds), settings };
      return calls.run(async (signal) => {
        const { crawl } = await startOrResumeCrawl(runningHere(context, options), request);
        return reportAfter(context, crawl, run(crawl, options, signal));
      }, options.signal);
    },
    retry: (name, options = {}) => changeAndRun(name, operations.retry, retryInput, options),
    recrawl: (name, options = {}) => changeAndRun(name, operations.recrawl, settingsInput, options),
    reparse: (name, options = {}) => changeAndRun(name, operations.reparse, settingsInput, options, reparseRenders),
    add: (name, seeds) => change(name, (crawl) => operations.add(context, crawl, seedsIn(seeds))),
    set: (name, given) =>
      change(name, async (crawl) => operations.set(context, crawl, await inputIn(settingsInput, given))),
    pause: (name) => change(name, (crawl) => operations.pause(context, crawl)),
    resume: (name) => change(name, (crawl) => operations.resume(context, crawl)),
    cancel: (name) => change(name, (crawl) => operations.cancel(context, crawl)),
    redeliver: (name) =>
      change(name, async (crawl, signal) => {
        await operations.redeliver(context, crawl);
        await runDeliveries(context, crawl, signal);
      }),
    async delete(name) {
      await calls.run(async () => removeCrawl(context, await crawlToDelete(context, checkText('name', name))));
    },
    async copy(name, options) {
      check(copyInput, options);
      return calls.run(async (signal) => copyCrawl(context, await named(name), { ...options, signal }), options.signal);
    },
    ban: (host, options = {}) =>
      calls.run(async () => {
        const crawl = await crawlOrAll(context, check(banInput, options).crawl);
        return { host: await banHost(context, checkText('host', host), crawl), crawl: crawl?.name ?? null };
      }),
    unban: (host, options = {}) =>
      calls.run(async () =>
        unbanHost(context, checkText('host', host), await crawlOrAll(context, check(banInput, options).crawl)),
      ),
  };
}
