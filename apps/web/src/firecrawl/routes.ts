// Version 2 of Firecrawl's API, over the same operations as our own.
import type { App, Context } from '../context.ts';
import { addJobRoutes } from './jobs.ts';
import { addMapRoute } from './map.ts';

export function addFirecrawlRoutes(app: App, context: Context): void {
  addMapRoute(app, context);
  addJobRoutes(app, context);
}
