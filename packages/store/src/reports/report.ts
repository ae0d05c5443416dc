import { showSettings } from '@crawlfleet/model';
import type { Crawl } from '../crawls.ts';
import type { Sql } from '../database/database.ts';
import { fleetStatus, type FleetStatus } from './fleet.ts';
import { crawlStatus, obstaclesOf, type CrawlStatus, type Obstacles } from './status.ts';

/** What `status --json` prints and `GET /api/crawls/NAME` answers. */
export interface CrawlReport extends CrawlStatus, Obstacles {
  settings: Record<string, unknown>;
  fleet: FleetStatus;
}

export async function crawlReport(sql: Sql, crawl: Crawl): Promise<CrawlReport> {
  const [status, obstacles, fleet] = await Promise.all([
    crawlStatus(sql, crawl),
    obstaclesOf(sql, crawl.id),
    fleetStatus(sql),
  ]);
  return { ...status, ...obstacles, settings: showSettings(crawl.settings), fleet };
}
