import { listCrawls, listWorkers, type Crawl, type Worker } from '@crawlfleet/database';
import {
  failingHost,
  fleetDepths,
  missingPlugins,
  recentRates,
  urlsUnderWay,
  type FleetDepths,
  type Rates,
  type UrlsUnderWay,
} from '@crawlfleet/queries';
import { hasEnded } from '@crawlfleet/runtime';
import { findBottleneck, type Bottleneck } from './bottleneck.ts';
import type { Context } from './context.ts';

/** How work moves from the frontier to the parsers, in one crawl or in all. */
export interface Flow {
  depths: FleetDepths;
  urls: UrlsUnderWay;
  rates: Rates;
  /** The live ones, which all crawls share. */
  workers: Worker[];
  bottleneck: Bottleneck;
}

/** Without a crawl, that of the whole fleet. */
export async function flowOf({ database }: Context, crawl?: Crawl): Promise<Flow> {
  const id = crawl?.id ?? null;
  const [{ hasRunningCrawl, ...depths }, urls, rates, known, [missingPlugin], failing] = await Promise.all([
    fleetDepths(database, id),
    urlsUnderWay(database, id),
    recentRates(database, id),
    listWorkers(database),
    missingPlugins(database, id),
    failingHost(database, id),
  ]);
  const workers = known.filter((worker) => worker.alive && !hasEnded(worker));
  const bottleneck = findBottleneck({
    ...depths,
    // Parsers that are behind with one crawl hold the others back too.
    backlog: urls.backlogOfAll,
    hasResponses: rates.responses > 0,
    hasRunningCrawl,
    missingPlugin,
    failing,
    workers,
  });
  return { depths, urls, rates, workers, bottleneck };
}

/** What holds each running crawl back, by its name. */
export async function crawlBottlenecks(context: Context): Promise<Map<string, Bottleneck>> {
  const running = (await listCrawls(context.database)).filter(({ state }) => state === 'running');
  const found = running.map(async (crawl) => [crawl.name, (await flowOf(context, crawl)).bottleneck] as const);
  return new Map(await Promise.all(found));
}
