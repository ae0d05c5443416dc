// Version 2 of Firecrawl's API, over the same operations as our own.
import type { App, Context } from '../context.ts';
import { addJobRoutes } from './jobs.ts';
import { addMapRoute } from './map.ts';
import { addScrapeRoute } from './scrape.ts';

export function addFirecrawlRoutes(app: App, context: Context): void {
  addScrapeRoute(app, context);
  addMapRoute(app, context);
  addJobRoutes(app, context);
}
