import { getCrawl, openReport, parseReportKind } from '@crawlfleet/client';
import { parseListingOptions } from '@crawlfleet/export';
import { REPORT_KINDS, REPORTS } from '@crawlfleet/model';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { listingQuery, sendListing, whenClientLeaves } from './listing.ts';
import { documented, named } from './schemas.ts';

export function addReportRoutes(app: App, context: Context): void {
  const params = named.extend({ kind: z.string().max(100).describe(REPORT_KINDS.join(', ')) });
  const querystring = z.strictObject(listingQuery);
  app.get(
    '/api/crawls/:name/report/:kind',
    { schema: { ...documented('As the command report', z.unknown()), params, querystring } },
    async (request, reply) => {
      const kind = parseReportKind(request.params.kind);
      const options = parseListingOptions(request.query, REPORTS[kind].columns, 'jsonl');
      const crawl = await getCrawl(context, request.params.name);
      const signal = whenClientLeaves(reply);
      const report = await openReport({ ...context, crawl, signal }, kind).catch((error: unknown) => {
        if (error !== signal.reason) throw error;
      });
      if (!report) return reply.hijack();
      void reply.headers({
        'crawlfleet-queued': report.gaps.queued,
        'crawlfleet-not-checked': report.gaps.notChecked,
        'crawlfleet-left-out': report.gaps.leftOut,
      });
      return sendListing(reply, `${crawl.name}-${kind}`, options, () => report.rows);
    },
  );
}
