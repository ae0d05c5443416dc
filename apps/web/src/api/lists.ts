import {
  allBans,
  allHosts,
  crawlOrAll,
  crawlPages,
  HOST_ORDERS,
  HOST_STATES,
  hostDetail,
  liftTrap,
  PAGE_TRAITS,
} from '@crawlfleet/client';
import { shortText, urlText } from '@crawlfleet/client/inputs';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { count, documented, namedHost, row } from './schemas.ts';

const optional = shortText.optional();
const paging = {
  limit: count(1, 1000, 100),
  count: z.stringbool().optional().describe('Also count the whole list, as `total`'),
};

export const pageFilters = z.object({
  state: optional.describe('One state, or several with commas between'),
  kind: optional.describe('One kind, or several with commas between'),
  change: optional.describe('What the last recrawl found: one change, or several with commas between'),
  only: optional.describe(`One of ${PAGE_TRAITS.join(', ')}`),
  depth: optional.describe('Such as `3`, or `3..` for 3 and deeper'),
  charset: optional,
  host: optional,
  hostContains: optional.describe("Part of the host's name"),
  code: optional,
  contains: optional.describe('Part of the URL'),
  after: count(0, Number.MAX_SAFE_INTEGER, 0),
});
const nameFilters = z.object({ contains: optional.describe("Part of the host's name"), after: optional });
export const hostFilters = nameFilters.extend({
  state: z.enum(['', ...HOST_STATES]).optional(),
  order: z.enum(HOST_ORDERS).optional(),
});
export const banFilters = nameFilters.extend({ crawl: optional.describe('Only those that hold for this crawl') });
export const aboutTrap = z.object({ host: shortText, pattern: urlText });

export function addListRoutes(app: App, context: Context): void {
  const rows = z.object({
    results: z.array(row),
    next: z.number().nullable().describe('The next `after`'),
    total: z.number().optional(),
    isTotalExact: z.boolean().optional().describe('False if the counting ran out of time'),
  });
  const pages = documented("A crawl's rows", { querystring: pageFilters.extend(paging).strict() }, rows);
  app.get('/api/crawls/:name/pages', pages, ({ crawl, query }) => crawlPages(context, crawl, query));

  const hosts = documented("A crawl's hosts", { querystring: hostFilters.extend(paging).strict() });
  app.get('/api/crawls/:name/hosts', hosts, async ({ crawl, query }) => {
    const { results, ...page } = await allHosts(context, crawl, query);
    return { hosts: results, ...page };
  });

  const host = documented("A host's pace, robots.txt, errors and queue", { params: namedHost });
  app.get('/api/crawls/:name/hosts/:host', host, ({ crawl, params }) => hostDetail(context, crawl, params.host));

  const trap = documented('Lift one trap, and no ban', { querystring: aboutTrap });
  app.delete('/api/crawls/:name/traps', trap, ({ crawl, query }) =>
    liftTrap(context, crawl, query.host, query.pattern),
  );

  app.get('/api/bans', documented('The bans', { querystring: banFilters.extend(paging).strict() }), async ({ query }) =>
    allBans(context, await crawlOrAll(context, query.crawl || undefined), query),
  );
}
