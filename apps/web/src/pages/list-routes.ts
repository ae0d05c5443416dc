import {
  allBans,
  allHosts,
  banHost,
  crawlNames,
  crawlPages,
  crawlProgress,
  getCrawl,
  HOST_ORDERS,
  HOST_STATES,
  hostDetail,
  liftBan,
  liftTrap,
  type Crawl,
} from '@crawlfleet/client';
import { counted, UsageError } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import { aboutTrap, nameFilters, namedHost, pageFilters } from '../api/lists.ts';
import { named, shortText } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { hostView } from './host-view.ts';
import { sendPage } from './layout.ts';
import { bansView, hostsView, pagesView } from './list-views.ts';
import { redirectWithNotice } from './notices.ts';

const limit = 50;

/** A slip in a filter is shown beside the form, which keeps what was typed. */
function orRefusal<Result>(reply: FastifyReply, work: Promise<Result>): Promise<Result | string> {
  return work.catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    reply.code(400);
    return error.message;
  });
}

async function crawlOrAll(context: Context, name: string | undefined): Promise<Crawl | null> {
  return name ? getCrawl(context, name) : null;
}

export function addListPages(app: App, context: Context): void {
  // `failures` is the address that the list of one error code had at first.
  for (const list of ['pages', 'failures']) {
    app.get(
      `/crawls/:name/${list}`,
      { schema: { params: named, querystring: pageFilters } },
      async ({ params, query }, reply) => {
        const crawl = await getCrawl(context, params.name);
        const page = await orRefusal(reply, crawlPages(context, crawl, { ...query, limit }));
        return sendPage(reply, context, pagesView(await crawlProgress(context, crawl), query, page));
      },
    );
  }

  const hosts = nameFilters.extend({
    state: z.enum(['', ...HOST_STATES]).optional(),
    order: z.enum(HOST_ORDERS).optional(),
  });
  app.get(
    '/crawls/:name/hosts',
    { schema: { params: named, querystring: hosts } },
    async ({ params, query }, reply) => {
      const crawl = await getCrawl(context, params.name);
      const page = await orRefusal(
        reply,
        allHosts(context, crawl, { ...query, state: query.state || undefined, limit }),
      );
      return sendPage(reply, context, hostsView(await crawlProgress(context, crawl), query, page));
    },
  );

  app.get('/crawls/:name/hosts/:host', { schema: { params: namedHost } }, async ({ params }, reply) => {
    const crawl = await getCrawl(context, params.name);
    return sendPage(reply, context, hostView(crawl.name, await hostDetail(context, crawl, params.host)));
  });

  const bans = nameFilters.extend({ crawl: shortText.optional() });
  app.get('/bans', { schema: { querystring: bans } }, async ({ query }, reply) => {
    const page = await orRefusal(reply, allBans(context, await crawlOrAll(context, query.crawl), { ...query, limit }));
    return sendPage(reply, context, bansView(await crawlNames(context), query, page));
  });
}

const back = z
  .string()
  .max(4000)
  .regex(/^\/(?![/\\])[!-~]*$/)
  .catch('/bans');
const aboutBan = z.object({ host: shortText, crawl: shortText.default(''), back });

const requeued = (urls: number): string[] =>
  urls > 0 ? [`${counted(urls, 'URL')} that it had blocked went back in the queue.`] : [];

export function addListForms(app: App, context: Context): void {
  app.post('/bans', { schema: { body: aboutBan } }, async ({ body }, reply) => {
    const banning = banHost(context, body.host, await crawlOrAll(context, body.crawl));
    const done = await orRefusal(
      reply,
      banning.then((host) => ({ host })),
    );
    if (typeof done !== 'string')
      return redirectWithNotice(reply, body.back, [
        `${readableHost(done.host)} is banned from ${body.crawl || 'all crawls'}.`,
      ]);
    const page = await allBans(context, null, { limit });
    return sendPage(reply, context, bansView(await crawlNames(context), {}, page, { ...body, message: done }));
  });

  app.post('/bans/lift', { schema: { body: aboutBan } }, async ({ body }, reply) => {
    const { lifted, queued, stillBanned } = await liftBan(context, body.host, await crawlOrAll(context, body.crawl));
    const ban = `ban of ${readableHost(body.host)} from ${body.crawl || 'all crawls'}`;
    return redirectWithNotice(reply, body.back, [
      lifted ? `Lifted the ${ban}.` : `There was no ${ban}.`,
      ...(stillBanned ? [`It is still banned from ${body.crawl ? 'all crawls' : 'at least one crawl'}.`] : []),
      ...requeued(queued),
    ]);
  });

  app.post(
    '/crawls/:name/traps/lift',
    { schema: { params: named, body: aboutTrap.extend({ back }) } },
    async ({ params, body }, reply) => {
      const { lifted, queued, stillBanned } = await liftTrap(
        context,
        await getCrawl(context, params.name),
        body.host,
        body.pattern,
      );
      return redirectWithNotice(reply, body.back, [
        lifted ? 'Lifted the trap.' : 'There was no such trap to lift.',
        ...(stillBanned
          ? [`${readableHost(body.host)} is still banned, so nothing is fetched there.`]
          : requeued(queued)),
      ]);
    },
  );
}
