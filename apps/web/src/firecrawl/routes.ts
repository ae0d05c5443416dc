// Version 2 of Firecrawl's API, over the same operations as our own.
import type { App, Context } from '../context.ts';

export function addFirecrawlRoutes(_app: App, _context: Context): void {}
