import { counted } from '@crawlfleet/model';
import {
  crawlReport,
  crawlStatus,
  failuresOf,
  fleetStatus,
  hostsOf,
  listCrawls,
  requireCrawl,
  searchPages,
  whyUrl,
} from '@crawlfleet/store';
import * as z from 'zod';
import { aboutUrl, count, named, queryText, shortText } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { pageDetail } from '../page-detail.ts';
import { crawlView } from './crawl-view.ts';
import { dashboardView, type StartForm } from './dashboard-view.ts';
import { sendPage, type View } from './layout.ts';
import { PAGE_SIZES, searchView } from './search-view.ts';
import { failuresView, whyView } from './why-view.ts';

export async function dashboard({ database, queues }: Context, form: StartForm): Promise<View> {
  const [crawls, fleet, jobs] = await Promise.all([
    listCrawls(database).then((all) => Promise.all(all.map((crawl) => crawlStatus(database, crawl)))),
    fleetStatus(database),
    Promise.all([queues.depth('fetch'), queues.depth('parse')]).then(
      ([fetch, parse]) => fetch + parse,
      () => null,
    ),
  ]);
  return dashboardView(crawls, fleet, jobs, form);
}

export function addPages(app: App, context: Context): void {
  const { database } = context;

  app.get('/', async (_request, reply) => sendPage(reply, context, await dashboard(context, { values: {} })));

  const search = z.object({
    q: queryText.default(''),
    crawl: shortText.default(''),
    host: shortText.default(''),
    limit: z.enum(PAGE_SIZES).default('20'),
    after: z.string().max(12_000).default(''),
  });
  app.get('/search', { schema: { querystring: search } }, async ({ query }, reply) => {
    const crawlId = query.crawl ? (await requireCrawl(database, query.crawl)).id : undefined;
    const cursor = query.after.split('.').at(-1);
    const found = await searchPages(database, {
      query: query.q,
      crawlId,
      host: query.host.trim(),
      limit: Number(query.limit),
      cursor,
    });
    return sendPage(
      reply,
      context,
      searchView(
        query,
        (await listCrawls(database)).map(({ name }) => name),
        found,
      ),
    );
  });

  const news = z.object({ added: z.coerce.number().optional(), retried: z.coerce.number().optional() });
  app.get(
    '/crawls/:name',
    { schema: { params: named, querystring: news } },
    async ({ params, query: { added, retried } }, reply) => {
      const crawl = await requireCrawl(database, params.name);
      const [report, hosts] = await Promise.all([crawlReport(database, crawl), hostsOf(database, crawl.id, null)]);
      const notices = [
        added !== undefined && `Added ${counted(added, 'new seed')}.`,
        retried !== undefined && `Queued ${counted(retried, 'URL')} again.`,
      ];
      return sendPage(
        reply,
        context,
        crawlView(
          report,
          hosts,
          notices.find((notice) => notice !== false),
        ),
      );
    },
  );

  app.get(
    '/crawls/:name/why',
    { schema: { params: named, querystring: aboutUrl } },
    async ({ params, query }, reply) => {
      const crawl = await requireCrawl(database, params.name);
      const why = await whyUrl(database, crawl, query.url);
      return sendPage(reply, context, whyView(crawl.name, why, why.row && (await pageDetail(context, crawl, why.url))));
    },
  );

  const failures = z.object({ code: shortText, after: count(0, Number.MAX_SAFE_INTEGER, 0) });
  app.get(
    '/crawls/:name/failures',
    { schema: { params: named, querystring: failures } },
    async ({ params, query }, reply) => {
      const crawl = await requireCrawl(database, params.name);
      return sendPage(
        reply,
        context,
        failuresView(crawl.name, query.code, await failuresOf(database, crawl.id, { ...query, limit: 50 })),
      );
    },
  );
}
