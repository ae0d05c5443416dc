// The routes that stream rows: exports, links and reports.
import { finished } from 'node:stream';
import { logNotes, openReport, parseReportKind, queryLinks } from '@crawlfleet/client';
import { columnsInput, exportInput, linksInput, shortText } from '@crawlfleet/client/inputs';
import {
  exportStream,
  listingStream,
  parseExportOptions,
  parseListingOptions,
  type ListingOptions,
} from '@crawlfleet/export';
import { EXPORT_FORMATS, LINK_COLUMNS, LISTING_FORMATS, REPORT_KINDS, REPORTS } from '@crawlfleet/model';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { asAttachment } from './attachment.ts';
import { documented, named } from './schemas.ts';

const FILE_TYPES = { ...EXPORT_FORMATS, table: { extension: 'txt', mediaType: 'text/plain; charset=utf-8' } };

/** A client that stops reading holds a batch until it is dropped, and there may be many such clients. */
const BATCH_ROWS = 100;

export const namedReport = named.extend({ kind: shortText.describe(REPORT_KINDS.join(', ')) });

export function whenClientLeaves(reply: FastifyReply): AbortSignal {
  const left = new AbortController();
  finished(reply.raw, () => left.abort());
  return left.signal;
}

/** The first row may be a long time coming, and clients give up on headers that are late. */
function sendHeadersEarly(reply: FastifyReply): void {
  reply.raw.once('pipe', () => reply.raw.flushHeaders());
}

export function sendListing(
  reply: FastifyReply,
  name: string,
  options: ListingOptions,
  rows: AsyncIterable<object[]>,
): FastifyReply {
  const { extension, mediaType } = FILE_TYPES[options.format];
  sendHeadersEarly(reply);
  return asAttachment(reply, `${name}.${extension}`, mediaType).send(listingStream(rows, options));
}

export function addListingRoutes(app: App, context: Context): void {
  const items = z.stringbool().optional().describe("A line for each record in `data`, with its page's `url`");
  const follow = z.stringbool().optional().describe('Goes on with each new row until the crawl is over');
  const linkUrls = z
    .stringbool()
    .optional()
    .describe("With `false`, Markdown keeps a link's text and drops its address");
  const unique = z.stringbool().optional().describe('Leaves out duplicates, as `markdown` and `chunks` do by default');
  const chunkSize = shortText.optional().describe('For the format `chunks`: the most characters in one');
  const summary = 'As the command export; `files`, `markdown` and `screenshots` are tar archives';
  const exporting = documented(
    summary,
    { querystring: exportInput.extend({ items, follow, unique, linkUrls, chunkSize }) },
    z.unknown(),
  );
  app.get('/api/crawls/:name/export', exporting, async ({ crawl, query }, reply) => {
    const options = parseExportOptions(query, crawl.settings);
    const { extension, mediaType } = EXPORT_FORMATS[options.format];
    const onNote = logNotes(context.log, crawl.name);
    const source = { ...context, crawl, onNote, batchRows: BATCH_ROWS, signal: whenClientLeaves(reply) };
    const content = await exportStream(source, options);
    if (options.follow) sendHeadersEarly(reply);
    return asAttachment(reply, `${crawl.name}.${extension}`, mediaType).send(content);
  });

  const format = z.enum(LISTING_FORMATS).optional().describe('By default, jsonl');
  const linking = documented('As the command links', { querystring: linksInput.extend({ format }) }, z.unknown());
  app.get('/api/crawls/:name/links', linking, async ({ crawl, query }, reply) => {
    const options = parseListingOptions(query, LINK_COLUMNS, 'jsonl');
    const links = await queryLinks(context, crawl, query);
    if (links.buildsIndex) void reply.header('crawlfleet-link-index', 'building');
    const rows = links.read({ ...options, signal: whenClientLeaves(reply), onNote: logNotes(context.log, crawl.name) });
    return sendListing(reply, `${crawl.name}-links`, options, rows);
  });

  const input = { params: namedReport, querystring: columnsInput.extend({ format }) };
  const reporting = documented('As the command report', input, z.unknown());
  app.get('/api/crawls/:name/report/:kind', reporting, async ({ crawl, params, query }, reply) => {
    const kind = parseReportKind(params.kind);
    const options = parseListingOptions(query, REPORTS[kind].columns, 'jsonl');
    const signal = whenClientLeaves(reply);
    const report = await openReport({ ...context, crawl, signal }, kind).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
    });
    if (!report) return reply.hijack();
    void reply.headers({
      'crawlfleet-queued': report.gaps.queued,
      'crawlfleet-not-checked': report.gaps.notChecked,
      'crawlfleet-left-out': report.gaps.leftOut,
      ...(report.advice.length > 0 && { 'crawlfleet-notes': report.advice.join(' ') }),
    });
    return sendListing(reply, `${crawl.name}-${kind}`, options, report.rows);
  });
}
