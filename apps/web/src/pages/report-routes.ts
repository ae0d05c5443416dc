import { parseReportKind, reportPage } from '@crawlfleet/client';
import * as z from 'zod';
import { namedReport, whenClientLeaves } from '../api/listing.ts';
import { count } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { sendPage } from './layout.ts';
import { REPORT_PAGE_SIZE, reportView } from './report-view.ts';

export function addReportPages(app: App, context: Context): void {
  const schema = { params: namedReport, querystring: z.object({ page: count(1, 1_000_000, 1) }) };
  app.get('/crawls/:name/reports/:kind', { schema }, async ({ crawl, params, query }, reply) => {
    const kind = parseReportKind(params.kind);
    const signal = whenClientLeaves(reply);
    const range = { skip: (query.page - 1) * REPORT_PAGE_SIZE, limit: REPORT_PAGE_SIZE };
    const page = await reportPage({ ...context, crawl, signal }, kind, range).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
    });
    return page ? sendPage(reply, context, reportView(crawl, kind, query.page, page)) : reply.hijack();
  });
}
