import fs from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { getCrawl } from '@crawlfleet/client';
import { parseInput } from '@crawlfleet/client/inputs';
import { builtFile, CrawlfleetError, VERSION } from '@crawlfleet/model';
import { listenFailure } from '@crawlfleet/runtime';
import formBody from '@fastify/formbody';
import swagger from '@fastify/swagger';
import fastify from 'fastify';
import { jsonSchemaTransform, type ZodTypeProvider } from 'fastify-type-provider-zod';
import * as z from 'zod';
import { guardAccess } from './access.ts';
import { addChangeRoutes } from './api/changes.ts';
import { addControlRoutes } from './api/control.ts';
import { addListingRoutes } from './api/listing.ts';
import { addListRoutes } from './api/lists.ts';
import { addResultListRoutes } from './api/result-lists.ts';
import { addCrawlRoutes, addPageRoutes } from './api/results.ts';
import { documented } from './api/schemas.ts';
import type { App, Context } from './context.ts';
import { answerFailures } from './failures.ts';
import { limitScrapes } from './firecrawl/limit.ts';
import { addFirecrawlRoutes } from './firecrawl/routes.ts';
import { addChangePages } from './pages/changes/routes.ts';
import { addCrawlForms } from './pages/crawl/routes.ts';
import { addListForms, addListPages } from './pages/list-routes.ts';
import { addResultPages } from './pages/results/routes.ts';
import { addPages } from './pages/routes.ts';
import { addScrapePage } from './pages/scrape-routes.ts';
import { addSearchPage } from './pages/search-routes.ts';
import { addSettingsRoutes } from './pages/settings/routes.ts';
import { addSignIn } from './pages/sign-in-routes.ts';
import { addStartRoute } from './pages/start-route.ts';
import { addWebhookPages } from './pages/webhook-routes.ts';
import { addWhyPages } from './pages/why-routes.ts';
import { addQueueBoard } from './queue-board.ts';
import { dropStalledClients } from './stalled-clients.ts';

const MAX_BODY_BYTES = 10_000_000;
const ASSETS = new Map([
  ['app.js', 'text/javascript'],
  ['app.css', 'text/css'],
  ['icon.svg', 'image/svg+xml'],
]);

export interface WebServer {
  url: string;
  close(): Promise<void>;
}

async function createApp(context: Context): Promise<App> {
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 60_000,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 1200 },
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart = 'body' }) => (input) => {
    try {
      return { value: parseInput(schema, input, httpPart) };
    } catch (error) {
      return { error: error as Error };
    }
  });
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));
  app.removeContentTypeParser('text/plain');
  dropStalledClients(app, context);
  guardAccess(app, context);
  limitScrapes(app);
  answerFailures(app, context);
  await addQueueBoard(app, context);
  app.decorateRequest('crawl');
  app.addHook('preHandler', async (request) => {
    const { name } = request.params as { name?: string };
    if (name !== undefined) request.crawl = await getCrawl(context, name);
  });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'crawlfleet', version: VERSION },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: context.token === undefined ? [] : [{ token: [] }],
    },
    transform: (route) =>
      route.schema?.summary ? jsonSchemaTransform(route) : { url: route.url, schema: { hide: true } },
  });

  for (const add of [addControlRoutes, addCrawlRoutes, addPageRoutes, addListingRoutes, addChangeRoutes, addListRoutes])
    add(app, context);
  addResultListRoutes(app, context);
  addFirecrawlRoutes(app, context);
  for (const add of [addPages, addListPages, addChangePages, addResultPages, addSearchPage]) add(app, context);
  // Only the pages' own routes take forms, which another site could post without asking first.
  await app.register(async (forms) => {
    await forms.register(formBody);
    for (const add of [
      addSignIn,
      addListForms,
      addStartRoute,
      addSettingsRoutes,
      addCrawlForms,
      addWebhookPages,
      addWhyPages,
      addScrapePage,
    ])
      add(forms.withTypeProvider<ZodTypeProvider>(), context);
  });
  app.get('/api/openapi.json', documented('This document', {}), () => app.swagger());
  app.get('/healthz', documented('Answers while the process runs; needs no token', {}), () => ({
    status: 'ok',
  }));
  app.get('/metrics', documented('Prometheus metrics', {}, z.string()), async (_request, reply) =>
    reply.type(context.metrics.contentType).send(await context.metrics.render(context)),
  );
  app.get(
    '/assets/:file',
    { schema: { params: z.object({ file: z.string() }) } },
    async ({ params: { file } }, reply) => {
      const type = ASSETS.get(file);
      if (!type) throw new CrawlfleetError('not_found', 'There is no such asset.');
      return reply.type(type).send(await fs.readFile(builtFile(`web/${file}`)));
    },
  );
  return app;
}

export async function startWebServer(context: Context, port: number): Promise<WebServer> {
  const app = await createApp(context);
  await app.ready();
  await app.listen({ host: context.host, port }).catch((error: unknown) => {
    throw listenFailure(error, context.host, port, '--port');
  });
  const host = context.host.includes(':') ? `[${context.host}]` : context.host;
  return { url: `http://${host}:${(app.server.address() as AddressInfo).port}`, close: () => app.close() };
}
