import { halfDeletedCrawls, halfDeletedMessage, listCrawls, type Crawl } from '@crawlfleet/database';
import { showSettings } from '@crawlfleet/model';
import {
  crawlStatus,
  historyOf,
  hostsOf,
  obstaclesOf,
  webhookStatus,
  type CrawlStatus,
  type HostStatus,
  type Obstacles,
  type Sample,
  type WebhookStatus,
} from '@crawlfleet/queries';
import type { Context } from './context.ts';
import { fleetStatus, type FleetStatus } from './fleet.ts';
import { signInWarnings } from './sign-in-warnings.ts';
import { webhookWarnings } from './webhooks.ts';

/** What `status --json` prints and `GET /api/crawls/NAME` answers. */
export interface CrawlReport extends CrawlStatus, Obstacles {
  /** In the form that they are given in, without their secrets. */
  settings: Record<string, unknown>;
  fleet: FleetStatus;
  webhook: WebhookStatus | null;
  /** Signs that the result is not what was wanted. */
  warnings: string[];
}

/** The counts alone, which are cheap enough to ask for several times a second. */
export function crawlProgress({ database }: Context, crawl: Crawl): Promise<CrawlStatus> {
  return crawlStatus(database, crawl);
}

/** The last recrawl has ended, and every page that it asked for failed. */
export function reachedNothing({ state, changes: { unreachable, ...reached } }: CrawlStatus): boolean {
  return state === 'finished' && unreachable > 0 && Object.values(reached).every((pages) => pages === 0);
}

function recrawlWarnings(status: CrawlStatus): string[] {
  if (!reachedNothing(status)) return [];
  return [
    `The last recrawl reached no page, so the rows are those of an earlier visit. Each one's error has the cause.`,
  ];
}

export async function crawlReport(context: Context, crawl: Crawl): Promise<CrawlReport> {
  const [status, obstacles, fleet, webhook, warnings] = await Promise.all([
    crawlProgress(context, crawl),
    obstaclesOf(context.database, crawl.id),
    fleetStatus(context),
    webhookStatus(context.database, crawl),
    signInWarnings(context, crawl),
  ]);
  return {
    ...status,
    ...obstacles,
    settings: showSettings(crawl.settings),
    fleet,
    webhook,
    warnings: [...recrawlWarnings(status), ...warnings, ...webhookWarnings(crawl, webhook)],
  };
}

/** The newest first. */
export async function allCrawls(context: Context): Promise<CrawlStatus[]> {
  return Promise.all((await listCrawls(context.database)).map((crawl) => crawlProgress(context, crawl)));
}

/** A sentence for each crawl that is partly deleted. */
export async function deletionWarnings({ database }: Context): Promise<string[]> {
  return (await halfDeletedCrawls(database)).flatMap(({ name }) => (name ? halfDeletedMessage(name) : []));
}

export async function crawlNames({ database }: Context): Promise<string[]> {
  return (await listCrawls(database)).map(({ name }) => name);
}

export interface Overview {
  crawls: CrawlStatus[];
  fleet: FleetStatus;
}

export async function overview(context: Context): Promise<Overview> {
  const [crawls, fleet] = await Promise.all([allCrawls(context), fleetStatus(context)]);
  return { crawls, fleet };
}

export function crawlHistory({ database }: Context, crawl: Crawl): Promise<Sample[]> {
  return historyOf(database, crawl.id);
}

/** Those with the longest queues. */
export function crawlHosts({ database }: Context, crawl: Crawl): Promise<HostStatus[]> {
  return hostsOf(database, crawl.id, null);
}
