import {
  allBans,
  allHosts,
  crawlHosts,
  crawlPages,
  getCrawl,
  HOST_ORDERS,
  HOST_STATES,
  hostDetail,
  liftTrap,
} from '@crawlfleet/client';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { count, documented, named, row, shortText, urlText } from './schemas.ts';

const optional = shortText.optional();
const limit = count(1, 1000, 100);

export const pageFilters = z.object({
  state: optional.describe('One state, or several with commas between'),
  host: optional,
  code: optional,
  contains: optional.describe('Part of the URL'),
  after: count(0, Number.MAX_SAFE_INTEGER, 0),
});
export const nameFilters = z.object({ contains: optional.describe("Part of the host's name"), after: optional });
export const namedHost = named.extend({ host: shortText });
export const aboutTrap = z.object({ host: shortText, pattern: urlText });

export function addListRoutes(app: App, context: Context): void {
  const rows = z.object({ results: z.array(row), next: z.number().nullable().describe('The next `after`') });
  app.get(
    '/api/crawls/:name/pages',
    { schema: { ...documented("A crawl's rows", rows), params: named, querystring: pageFilters.extend({ limit }) } },
    async ({ params, query }) => crawlPages(context, await getCrawl(context, params.name), query),
  );

  const hosts = nameFilters.extend({
    host: optional,
    state: z.enum(HOST_STATES).optional(),
    order: z.enum(HOST_ORDERS).optional(),
    limit: limit.unwrap().optional(),
  });
  const summary = 'One host, the 50 with the longest queues, or with any other parameter a page of all hosts';
  app.get(
    '/api/crawls/:name/hosts',
    { schema: { ...documented(summary), params: named, querystring: hosts } },
    async ({ params, query: { host, ...list } }) => {
      const crawl = await getCrawl(context, params.name);
      if (host || Object.keys(list).length === 0) return { hosts: await crawlHosts(context, crawl, host) };
      const { results, next } = await allHosts(context, crawl, { ...list, limit: limit.parse(list.limit) });
      return { hosts: results, next };
    },
  );

  app.get(
    '/api/crawls/:name/hosts/:host',
    { schema: { ...documented("A host's pace, robots.txt, errors and queue"), params: namedHost } },
    async ({ params }) => hostDetail(context, await getCrawl(context, params.name), params.host),
  );

  app.delete(
    '/api/crawls/:name/traps',
    { schema: { ...documented('Lift one trap, and no ban'), params: named, querystring: aboutTrap } },
    async ({ params, query }) => liftTrap(context, await getCrawl(context, params.name), query.host, query.pattern),
  );

  const bans = nameFilters.extend({ crawl: optional.describe('Only those that hold for this crawl'), limit });
  app.get('/api/bans', { schema: { ...documented('The bans'), querystring: bans } }, async ({ query }) =>
    allBans(context, query.crawl ? await getCrawl(context, query.crawl) : null, query),
  );
}
