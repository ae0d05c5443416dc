import {
  addSeeds,
  banHost,
  changeSettings,
  crawlReport,
  getCrawl,
  heldBackWarnings,
  reloadCrawl,
  removeCrawl,
  retryUrls,
  startCrawl,
  startRecrawl,
  startReparse,
  STATE_CHANGES,
  unbanHost,
  type Crawl,
  type CrawlReport,
} from '@crawlfleet/client';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { seedsOf } from '../seed-list.ts';
import { documented, named, optionalBody, seedList, shortText, status } from './schemas.ts';
import { crawlName, readingSettingsInput, settingsInput } from './settings-schema.ts';

/** The routes that change something. */
export function addControlRoutes(app: App, context: Context): void {
  /** Answers with the crawl's status, and whatever the change has to add. */
  async function change(name: string, work: (crawl: Crawl) => Promise<object | void>): Promise<CrawlReport> {
    const crawl = await getCrawl(context, name);
    const result = await work(crawl);
    return { ...(await crawlReport(context, await reloadCrawl(context, crawl))), ...result };
  }

  const newCrawl = settingsInput.extend({ name: crawlName.optional(), seeds: seedList });
  app.post(
    '/api/crawls',
    { schema: { ...documented('Start a crawl', status, 201), body: newCrawl } },
    async (request, reply) => {
      const { name, seeds, ...settings } = request.body;
      const crawl = await startCrawl(context, { name, seeds: seedsOf(context, seeds), settings });
      return reply
        .code(201)
        .header('location', `/api/crawls/${encodeURIComponent(crawl.name)}`)
        .send(await crawlReport(context, crawl));
    },
  );

  const about = (summary: string): ReturnType<typeof documented> & { params: typeof named } => ({
    ...documented(summary, status),
    params: named,
  });

  app.patch('/api/crawls/:name', { schema: { ...about('Change settings'), body: settingsInput } }, ({ params, body }) =>
    change(params.name, async (crawl) => ({
      changed: await changeSettings(context, crawl, body),
    })),
  );

  app.delete(
    '/api/crawls/:name',
    { schema: { ...documented('Delete rows and bytes', z.null(), 204), params: named } },
    async ({ params }, reply) => {
      await removeCrawl(context, await getCrawl(context, params.name));
      return reply.code(204).send(null);
    },
  );

  for (const [verb, move] of Object.entries(STATE_CHANGES)) {
    app.post(`/api/crawls/:name/${verb}`, { schema: about(`As the command ${verb}`) }, ({ params }) =>
      change(params.name, (crawl) => move(context, crawl)),
    );
  }

  app.post(
    '/api/crawls/:name/seeds',
    { schema: { ...about('Add seeds'), body: z.strictObject({ seeds: seedList }) } },
    ({ params, body }) =>
      change(params.name, async (crawl) => ({
        added: await addSeeds(context, crawl, seedsOf(context, body.seeds)),
        warnings: await heldBackWarnings(context, crawl, 'seeds'),
      })),
  );

  const retry = optionalBody(z.strictObject({ host: shortText.optional(), code: shortText.optional() }));
  app.post(
    '/api/crawls/:name/retry',
    { schema: { ...about('Queue again what failed'), body: retry } },
    ({ params, body }) =>
      change(params.name, async (crawl) => ({
        retried: await retryUrls(context, crawl, body ?? {}),
        warnings: await heldBackWarnings(context, crawl, 'retries'),
      })),
  );

  app.post(
    '/api/crawls/:name/recrawl',
    { schema: { ...about('Visit known pages again'), body: optionalBody(settingsInput) } },
    ({ params, body }) => change(params.name, async (crawl) => startRecrawl(context, crawl, body ?? {})),
  );

  const reading = optionalBody(readingSettingsInput);
  app.post(
    '/api/crawls/:name/reparse',
    { schema: { ...about('Parse the stored bytes again'), body: reading } },
    ({ params, body }) => change(params.name, (crawl) => startReparse(context, crawl, body ?? {})),
  );

  const ban = {
    params: z.object({ host: shortText }),
    querystring: z.object({ crawl: shortText.optional().describe('Without it, all crawls') }),
  };
  const crawlOrAll = async (name: string | undefined): Promise<Crawl | null> =>
    name === undefined ? null : getCrawl(context, name);
  app.put('/api/bans/:host', { schema: { ...documented('Ban a host'), ...ban } }, async ({ params, query }) => {
    const host = await banHost(context, params.host, await crawlOrAll(query.crawl));
    return { host, crawl: query.crawl ?? null };
  });
  app.delete(
    '/api/bans/:host',
    { schema: { ...documented("Lift a host's bans and traps"), ...ban } },
    async ({ params, query }) => unbanHost(context, params.host, await crawlOrAll(query.crawl)),
  );
}
