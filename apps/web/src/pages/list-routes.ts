import {
  allBans,
  allHosts,
  banHost,
  crawlNames,
  crawlOrAll,
  crawlPages,
  crawlProgress,
  hostDetail,
  liftBan,
  liftTrap,
} from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { counted, UsageError } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import { aboutTrap, banFilters, hostFilters, pageFilters } from '../api/lists.ts';
import { namedHost } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { hostView } from './host-view.ts';
import { sendPage } from './layout.ts';
import { bansView, hostsView } from './list-views.ts';
import { redirectWithNotice } from './notices.ts';
import { pagesView } from './pages-view.ts';
import { damagedLink, PAGE_SIZE as limit, pagingQuery, placeOf } from './paging.ts';

/** A slip in a filter is shown beside the form, which keeps what was typed. */
function orRefusal<Result>(reply: FastifyReply, work: Promise<Result>): Promise<Result | string> {
  return work.catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    reply.code(400);
    return error.message;
  });
}

export function addListPages(app: App, context: Context): void {
  app.get(
    '/crawls/:name/pages',
    { schema: { querystring: pageFilters.extend(pagingQuery).strict() } },
    async ({ crawl, query }, reply) => {
      const after = pageFilters.shape.after.safeParse(placeOf(query).cursor).data;
      if (after === undefined) throw damagedLink();
      const page = await orRefusal(reply, crawlPages(context, crawl, { ...query, after, limit, count: true }));
      return sendPage(reply, context, pagesView(await crawlProgress(context, crawl), query, page));
    },
  );

  app.get(
    '/crawls/:name/hosts',
    { schema: { querystring: hostFilters.extend(pagingQuery).strict() } },
    async ({ crawl, query }, reply) => {
      const page = await orRefusal(
        reply,
        allHosts(context, crawl, { ...query, after: placeOf(query).cursor, limit, count: true }),
      );
      return sendPage(reply, context, hostsView(await crawlProgress(context, crawl), query, page));
    },
  );

  app.get('/crawls/:name/hosts/:host', { schema: { params: namedHost } }, async ({ crawl, params }, reply) =>
    sendPage(reply, context, hostView(crawl, await hostDetail(context, crawl, params.host))),
  );

  app.get('/bans', { schema: { querystring: banFilters.extend(pagingQuery).strict() } }, async ({ query }, reply) => {
    const crawl = await crawlOrAll(context, query.crawl || undefined);
    const page = await orRefusal(
      reply,
      allBans(context, crawl, { ...query, after: placeOf(query).cursor, limit, count: true }),
    );
    return sendPage(reply, context, bansView(await crawlNames(context), query, page));
  });
}

const back = z
  .string()
  .max(8000)
  .regex(/^\/(?![/\\])[!-~]*$/)
  .catch('/bans');
const aboutBan = z.object({ host: shortText, crawl: shortText.default(''), back });

const requeued = (urls: number): string[] =>
  urls > 0 ? [`${counted(urls, 'URL')} that it had blocked went back in the queue.`] : [];

export function addListForms(app: App, context: Context): void {
  app.post('/bans', { schema: { body: aboutBan } }, async ({ body }, reply) => {
    const banning = banHost(context, body.host, await crawlOrAll(context, body.crawl || undefined));
    const done = await orRefusal(
      reply,
      banning.then((host) => ({ host })),
    );
    if (typeof done !== 'string')
      return redirectWithNotice(reply, body.back, [
        `${readableHost(done.host)} is banned from ${body.crawl || 'all crawls'}.`,
      ]);
    const page = await allBans(context, null, { limit, count: true });
    return sendPage(reply, context, bansView(await crawlNames(context), {}, page, { ...body, message: done }));
  });

  app.post('/bans/lift', { schema: { body: aboutBan } }, async ({ body }, reply) => {
    const { lifted, queued, warnings, stillBanned } = await liftBan(
      context,
      body.host,
      await crawlOrAll(context, body.crawl || undefined),
    );
    const ban = `ban of ${readableHost(body.host)} from ${body.crawl || 'all crawls'}`;
    return redirectWithNotice(reply, body.back, [
      lifted ? `Lifted the ${ban}.` : `There was no ${ban}.`,
      ...(stillBanned ? [`It is still banned from ${body.crawl ? 'all crawls' : 'at least one crawl'}.`] : []),
      ...requeued(queued),
      ...warnings,
    ]);
  });

  const trap = { schema: { body: aboutTrap.extend({ back }) } };
  app.post('/crawls/:name/traps/lift', trap, async ({ crawl, body }, reply) => {
    const { lifted, queued, warnings, stillBanned } = await liftTrap(context, crawl, body.host, body.pattern);
    return redirectWithNotice(reply, body.back, [
      lifted ? 'Lifted the trap.' : 'There was no such trap to lift.',
      ...(stillBanned
        ? [`${readableHost(body.host)} is still banned, so nothing is fetched there.`]
        : requeued(queued)),
      ...warnings,
    ]);
  });
}
