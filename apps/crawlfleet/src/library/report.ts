import { getCrawl, logNotes, openReport, parseReportKind, type Context } from '@crawlfleet/client';
import type { ReportKind, ReportRows } from '@crawlfleet/model';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { checkKeys, checkText } from './input.ts';
import { yieldRows } from './listing.ts';
import type { ReportOptions } from './options.ts';

export function reportMethod(context: Context, calls: Calls): Client['report'] {
  return async function* <Kind extends ReportKind>(name: string, kind: Kind, options: ReportOptions = {}) {
    checkKeys(options, ['onGaps', 'signal']);
    parseReportKind(kind);
    const onNote = logNotes(context.log, name);
    async function* batches(signal: AbortSignal): AsyncIterable<ReportRows[Kind][]> {
      const crawl = await getCrawl(context, checkText('name', name));
      const { gaps, rows } = await openReport({ ...context, crawl, signal, onNote }, kind);
      options.onGaps?.(gaps);
      yield* rows;
    }
    yield* yieldRows(calls, (signal) => Promise.resolve(batches(signal)), options.signal);
  };
}
