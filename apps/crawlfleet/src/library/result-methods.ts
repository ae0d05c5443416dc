// The client's methods that only read.
import {
  changeBytes,
  crawlReport,
  describeUrl,
  getCrawl,
  hasEnded,
  logNotes,
  openReport,
  overview,
  parseReportKind,
  queryLinks,
  reportAfter,
  search,
  waitFor,
  whyUrl,
  writeExport,
  type Context,
} from '@crawlfleet/client';
import { changesInput, exportInput, linksInput, searchInput } from '@crawlfleet/client/inputs';
import {
  exportChunks,
  exportRows,
  openChanges,
  parseExportOptions,
  parseListingOptions,
  pickColumns,
  type Source,
} from '@crawlfleet/export';
import { LINK_COLUMNS, type ChangeLine } from '@crawlfleet/model';
import * as z from 'zod';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { callback, check, checkText, flag, signal as stoppable } from './input.ts';
import type { ChangesOptions, ExportOptions, LinksOptions, ReportOptions, Stoppable } from './options.ts';

type Names = 'status' | 'search' | 'export' | 'links' | 'report' | 'changes' | 'changeBytes' | 'why' | 'url';

const fileInput = exportInput.extend({ output: z.string(), signal: stoppable });
const rowsInput = fileInput.extend({
  output: z.undefined().optional(),
  format: z.literal('chunks', 'Give an `output` too, or no format to get the rows.').optional(),
});

export function resultMethods(context: Context, calls: Calls): Pick<Client, Names> {
  async function sourceOf(name: string, signal: AbortSignal): Promise<Context & Source> {
    const crawl = await getCrawl(context, checkText('name', name));
    return { ...context, crawl, signal, onNote: logNotes(context.log, name) };
  }

  async function status(name?: string, options: { watch?: boolean } & Stoppable = {}): Promise<object> {
    check(z.strictObject({ watch: flag, signal: stoppable }), options);
    return calls.run<object>(async (signal) => {
      if (name === undefined) return overview(context);
      const { crawl } = await sourceOf(name, signal);
      if (!options.watch) return crawlReport(context, crawl);
      return reportAfter(context, crawl, waitFor(context, crawl, hasEnded, { signal }));
    }, options.signal);
  }

  async function* rows(name: string, options: ExportOptions): AsyncGenerator<object> {
    check(rowsInput, options);
    yield* calls.rows<object>(async function* (signal) {
      const source = await sourceOf(name, signal);
      const parsed = parseExportOptions(options, source.crawl.settings);
      if (parsed.format === 'chunks') yield* await exportChunks(source, parsed);
      else for await (const row of exportRows(source, parsed)) yield [row];
    }, options.signal);
  }

  async function file(name: string, options: ExportOptions): Promise<object> {
    const { output } = check(fileInput, options);
    return calls.run(async (signal) => {
      const source = await sourceOf(name, signal);
      return writeExport(source, parseExportOptions(options, source.crawl.settings, output), output);
    }, options.signal);
  }

  async function* links(name: string, options: LinksOptions = {}): AsyncGenerator<object> {
    const input = check(linksInput.extend({ signal: stoppable }), options);
    const { columns } = parseListingOptions(input, LINK_COLUMNS, 'jsonl');
    yield* calls.rows(async function* (signal) {
      const { crawl, onNote } = await sourceOf(name, signal);
      yield* pickColumns((await queryLinks(context, crawl, input)).read({ columns, signal, onNote }), columns);
    }, options.signal);
  }

  async function* report(name: string, word: string, options: ReportOptions = {}): AsyncGenerator<object> {
    check(z.strictObject({ onGaps: callback, signal: stoppable }), options);
    const kind = parseReportKind(word);
    yield* calls.rows(async function* (signal) {
      const opened = await openReport(await sourceOf(name, signal), kind);
      options.onGaps?.(opened.gaps, opened.advice);
      yield* opened.rows;
    }, options.signal);
  }

  async function* changes(name: string, options: ChangesOptions = {}): AsyncGenerator<ChangeLine, void, undefined> {
    const { signal: _signal, ...wanted } = check(changesInput.extend({ signal: stoppable }), options);
    yield* calls.rows(async function* (signal) {
      for await (const line of await openChanges(await sourceOf(name, signal), wanted)) yield [line];
    }, options.signal);
  }

  const exporting = (name: string, options: ExportOptions & { output?: string } = {}): unknown =>
    options.output === undefined ? rows(name, options) : file(name, options);

  return {
    // The types of their answers depend on their arguments, which one function's type cannot say.
    status: status as Client['status'],
    export: exporting as Client['export'],
    links: links as Client['links'],
    report: report as Client['report'],
    changes,
    changeBytes: (name, cursor, version) =>
      calls.run(async (signal) => {
        check(z.object({ version: z.enum(['before', 'after']) }), { version });
        return changeBytes(await sourceOf(name, signal), checkText('cursor', cursor), version);
      }),
    search: (query, options = {}) =>
      calls.run(() =>
        search(context, checkText('query', query), check(searchInput.extend({ limit: z.int().optional() }), options)),
      ),
    why: (name, url) =>
      calls.run(async (signal) => whyUrl(context, (await sourceOf(name, signal)).crawl, checkText('url', url))),
    url: (url) => describeUrl(checkText('url', url)),
  };
}
