import {
  banHost,
  crawlOrAll,
  crawlReport,
  operations,
  removeCrawl,
  reportAfter,
  startCrawl,
  unbanHost,
} from '@crawlfleet/client';
import { banInput, retryInput, settingsInput, shortText, startInput } from '@crawlfleet/client/inputs';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { seedsOf } from '../seed-list.ts';
import { documented, seedList, status } from './schemas.ts';

/** The routes that change something. */
export function addControlRoutes(app: App, context: Context): void {
  const starting = documented('Start a crawl', { body: startInput.extend({ seeds: seedList }) }, status, 201);
  app.post('/api/crawls', starting, async ({ body: { name, seeds, ...settings } }, reply) => {
    const crawl = await startCrawl(context, { name, seeds: seedsOf(context, seeds), settings });
    return reply
      .code(201)
      .header('location', `/api/crawls/${encodeURIComponent(crawl.name)}`)
      .send(await crawlReport(context, crawl));
  });

  app.patch('/api/crawls/:name', documented('Change settings', { body: settingsInput }, status), ({ crawl, body }) =>
    reportAfter(context, crawl, operations.set(context, crawl, body)),
  );

  app.delete('/api/crawls/:name', documented('Delete rows and bytes', {}, z.null(), 204), async ({ crawl }, reply) => {
    await removeCrawl(context, crawl);
    return reply.code(204).send(null);
  });

  const adding = documented('Add seeds', { body: z.strictObject({ seeds: seedList }) }, status);
  app.post('/api/crawls/:name/seeds', adding, ({ crawl, body }) =>
    reportAfter(context, crawl, operations.add(context, crawl, seedsOf(context, body.seeds))),
  );

  for (const verb of ['pause', 'resume', 'cancel', 'redeliver'] as const) {
    app.post(`/api/crawls/:name/${verb}`, documented(`As the command ${verb}`, {}, status), ({ crawl }) =>
      reportAfter(context, crawl, operations[verb](context, crawl)),
    );
  }

  for (const verb of ['retry', 'recrawl', 'reparse'] as const) {
    const input = { body: (verb === 'retry' ? retryInput : settingsInput).nullish() };
    app.post(`/api/crawls/:name/${verb}`, documented(`As the command ${verb}`, input, status), ({ crawl, body }) =>
      reportAfter<unknown>(context, crawl, operations[verb](context, crawl, body ?? {})),
    );
  }

  const ban = { params: z.object({ host: shortText }), querystring: banInput };
  app.put('/api/bans/:host', documented('Ban a host', ban), async ({ params, query }) => ({
    host: await banHost(context, params.host, await crawlOrAll(context, query.crawl)),
    crawl: query.crawl ?? null,
  }));
  app.delete('/api/bans/:host', documented("Lift a host's bans and traps", ban), async ({ params, query }) =>
    unbanHost(context, params.host, await crawlOrAll(context, query.crawl)),
  );
}
