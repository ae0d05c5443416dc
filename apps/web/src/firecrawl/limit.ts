import { finished } from 'node:stream';
import { CrawlfleetError } from '@crawlfleet/model';
import type { App } from '../context.ts';

/** Each may hold a page in memory. Those that wait for their host count too. */
const MAX_IN_PROGRESS = 128;
const RETRY_AFTER_SECONDS = 1;
const ROUTES = new Set(['/v2/scrape', '/scrape']);

/** Refuses scrapes past the limit, before their bodies are read. A client that leaves frees its place. */
export function limitScrapes(app: App): void {
  let inProgress = 0;
  app.addHook('onRequest', async (request, reply) => {
    if (request.method !== 'POST' || !ROUTES.has(request.routeOptions.url ?? '')) return;
    if (inProgress >= MAX_IN_PROGRESS) {
      void reply.header('retry-after', RETRY_AFTER_SECONDS);
      throw new CrawlfleetError(
        'too_many_requests',
        `This server has ${MAX_IN_PROGRESS} scrapes in progress, which is its limit. Try again in a second.`,
      );
    }
    inProgress += 1;
    finished(reply.raw, () => (inProgress -= 1));
  });
}
