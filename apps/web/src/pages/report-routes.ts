import { parseReportKind, reportPage } from '@crawlfleet/client';
import * as z from 'zod';
import { namedReport, whenClientLeaves } from '../api/listing.ts';
import type { App, Context } from '../context.ts';
import { sendPage } from './layout.ts';
import { pagingQuery, placeOf } from './paging.ts';
import { reportView } from './report-view.ts';

const REPORT_PAGE_SIZE = 100;

export function addReportPages(app: App, context: Context): void {
  const schema = { params: namedReport, querystring: z.strictObject(pagingQuery) };
  app.get('/crawls/:name/reports/:kind', { schema }, async ({ crawl, params, query }, reply) => {
    const kind = parseReportKind(params.kind);
    const signal = whenClientLeaves(reply);
    const range = { skip: placeOf(query).before, limit: REPORT_PAGE_SIZE };
    const page = await reportPage({ ...context, crawl, signal }, kind, range).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
    });
    return page ? sendPage(reply, context, reportView(crawl, kind, query, page)) : reply.hijack();
  });
}
