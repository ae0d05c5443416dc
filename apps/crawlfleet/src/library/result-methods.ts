// The client's methods that only read.
import {
  crawlReport,
  describeUrl,
  getCrawl,
  hasEnded,
  logNotes,
  overview,
  reloadCrawl,
  search,
  waitFor,
  whyUrl,
  writeExport,
  type Context,
  type CrawlReport,
  type ExportResult,
  type Overview,
} from '@crawlfleet/client';
import { exportRows, parseExportOptions, type ExportedRow } from '@crawlfleet/export';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { badRequest, checkKeys, checkText } from './input.ts';
import { linksMethod } from './links.ts';
import type { ExportOptions, Stoppable } from './options.ts';
import { reportMethod } from './report.ts';

const ROW_KEYS = ['state', 'change', 'host', 'columns', 'with', 'content', 'drop', 'follow', 'since', 'signal'];

export function resultMethods(
  context: Context,
  calls: Calls,
): Pick<Client, 'status' | 'search' | 'export' | 'links' | 'report' | 'why' | 'url'> {
  function status(name?: string, options: { watch?: boolean } & Stoppable = {}): Promise<Overview | CrawlReport> {
    return calls.run<Overview | CrawlReport>(async (signal) => {
      checkKeys(options, ['watch', 'signal']);
      if (name === undefined) return overview(context);
      const crawl = await getCrawl(context, checkText('name', name));
      if (options.watch) await waitFor(context, crawl, hasEnded, { signal });
      return crawlReport(context, await reloadCrawl(context, crawl));
    }, options.signal);
  }

  async function* rows(name: string, options: ExportOptions): AsyncGenerator<ExportedRow> {
    if (options.format !== undefined) throw badRequest('format', 'Give an `output` too, or no format to get the rows.');
    checkKeys(options, ['format', ...ROW_KEYS]);
    const crawl = await calls.run(() => getCrawl(context, checkText('name', name)));
    const source = { ...context, crawl, onNote: logNotes(context.log, name), signal: calls.signalFor(options.signal) };
    const iterator = exportRows(source, parseExportOptions(options, crawl.settings))[Symbol.asyncIterator]();
    // Each step is a call of its own, so `close` waits for a read but not for the loop's body.
    for (let next; !(next = await calls.run(() => iterator.next())).done;) yield next.value;
  }

  function file(name: string, options: ExportOptions & { output?: string }): Promise<ExportResult> {
    return calls.run(async (signal) => {
      checkKeys(options, ['format', 'output', ...ROW_KEYS]);
      const crawl = await getCrawl(context, checkText('name', name));
      const source = { ...context, crawl, onNote: logNotes(context.log, name), signal };
      const output = checkText('output', options.output);
      return writeExport(source, parseExportOptions(options, crawl.settings, output), output);
    }, options.signal);
  }

  const exporting = (name: string, options: ExportOptions & { output?: string } = {}): unknown =>
    options.output === undefined ? rows(name, options) : file(name, options);

  return {
    // One function cannot be checked against several overloads.
    status: status as Client['status'],
    export: exporting as Client['export'],
    links: linksMethod(context, calls),
    search: (query, options = {}) =>
      calls.run(() => {
        checkKeys(options, ['crawl', 'host', 'limit', 'cursor']);
        return search(context, checkText('query', query), options);
      }),
    report: reportMethod(context, calls),
    why: (name, url) =>
      calls.run(async () => whyUrl(context, await getCrawl(context, checkText('name', name)), checkText('url', url))),
    url: (url) => describeUrl(checkText('url', url)),
  };
}
