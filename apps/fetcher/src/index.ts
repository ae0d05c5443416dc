import type { startFetcher as start } from './fetcher.ts';
import type { Fleet } from './scrape/fleet-hosts.ts';
import type { ScrapeHosts } from './scrape/hosts.ts';

export type { FetcherOptions } from './fetcher.ts';
export { hostsInMemory, type HostTurn, type ScrapeHosts } from './scrape/hosts.ts';
export { createScraper, type ScraperOptions } from './scrape/scraper.ts';

/** Loaded when it is called, so that a scrape loads no database. */
export const startFetcher: typeof start = async (...input) => (await import('./fetcher.ts')).startFetcher(...input);

export const hostsOfFleet = async (fleet: Fleet): Promise<ScrapeHosts> =>
  (await import('./scrape/fleet-hosts.ts')).hostsOfFleet(fleet);
