import { crawlBottlenecks, flowOf, overview } from '@crawlfleet/client';
import { waitingParseJobs } from '@crawlfleet/runtime';
import type { App, Context } from '../context.ts';
import { crawlPage } from './crawl-view.ts';
import { dashboardView } from './dashboard-view.ts';
import { sendPage, type View } from './layout.ts';
import { addReportPages } from './report-routes.ts';
import { startFormOf } from './start-form.ts';

export async function dashboard(context: Context, form = startFormOf(context)): Promise<View> {
  const { queues } = context;
  const [{ crawls, fleet }, flow, bottlenecks, jobs] = await Promise.all([
    overview(context),
    flowOf(context),
    crawlBottlenecks(context),
    Promise.all([queues.depth('fetch'), waitingParseJobs(context)]).then(
      ([fetch, parse]) => fetch + parse,
      () => null,
    ),
  ]);
  return dashboardView({ crawls, fleet, flow, bottlenecks, jobs }, form);
}

export function addPages(app: App, context: Context): void {
  addReportPages(app, context);
  app.get('/', async (_request, reply) => sendPage(reply, context, await dashboard(context)));

  app.get('/crawls/:name', async ({ crawl }, reply) => sendPage(reply, context, await crawlPage(context, crawl)));
}
