import { finished } from 'node:stream';
import {
  allCrawls,
  crawlFailures,
  crawlHistory,
  crawlReport,
  describeUrl,
  fleetStatus,
  getCrawl,
  logNotes,
  pageBytes,
  pageDetail,
  pageMarkdown,
  search,
  shownHeaders,
  URL_OUTCOMES,
  URL_STATUSES,
  whyUrl,
} from '@crawlfleet/client';
import { exportStream, parseExportOptions, type ExportInput } from '@crawlfleet/export';
import { EXPORT_FORMATS } from '@crawlfleet/model';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { asAttachment } from './attachment.ts';
import { aboutUrl, anyObject, count, documented, named, queryText, row, shortText, status } from './schemas.ts';

export function addCrawlRoutes(app: App, context: Context): void {
  app.get('/api/crawls', { schema: documented('All crawls', z.object({ crawls: z.array(status) })) }, async () => ({
    crawls: await allCrawls(context),
  }));

  app.get(
    '/api/crawls/:name',
    { schema: { ...documented('What `status --json` prints', status), params: named } },
    async ({ params }) => crawlReport(context, await getCrawl(context, params.name)),
  );

  app.get(
    '/api/crawls/:name/history',
    { schema: { ...documented('Rate, backlog, errors and response times over time'), params: named } },
    async ({ params }) => ({
      samples: await crawlHistory(context, await getCrawl(context, params.name)),
    }),
  );

  const failures = z.object({
    code: shortText,
    after: count(0, Number.MAX_SAFE_INTEGER, 0),
    limit: count(1, 1000, 100),
  });
  const rows = z.object({ results: z.array(row), next: z.number().nullable().describe('The next `after`') });
  app.get(
    '/api/crawls/:name/failures',
    { schema: { ...documented('The rows with one error code', rows), params: named, querystring: failures } },
    async ({ params, query }) => crawlFailures(context, await getCrawl(context, params.name), query),
  );

  const list = z.string().max(2000).optional();
  const exporting = z.strictObject({
    format: list,
    state: list,
    change: list,
    host: shortText.optional(),
    columns: list,
    with: z.union([list, z.array(list)]).optional(),
    content: list.describe("A CSS selector for text and Markdown, in place of the crawl's own; or none"),
    drop: z
      .union([list, z.array(list)])
      .optional()
      .describe("CSS selectors to leave out, in place of the crawl's own"),
    follow: z.stringbool().optional().describe('Goes on with each new row until the crawl is over'),
    since: shortText.optional().describe("A row's `cursor`"),
  } satisfies Record<keyof ExportInput, z.ZodType>);
  app.get(
    '/api/crawls/:name/export',
    {
      schema: {
        ...documented('As the command export; `files` and `markdown` are tar archives', z.unknown()),
        params: named,
        querystring: exporting,
      },
    },
    async ({ params, query }, reply) => {
      const crawl = await getCrawl(context, params.name);
      const options = parseExportOptions(query, crawl.settings);
      const { extension, mediaType } = EXPORT_FORMATS[options.format];
      const clientLeft = new AbortController();
      finished(reply.raw, () => clientLeft.abort());
      const onNote = logNotes(context.log, crawl.name);
      const content = await exportStream({ ...context, crawl, onNote, signal: clientLeft.signal }, options);
      // The first row may be a long time coming, and clients give up on headers that are late.
      if (options.follow) reply.raw.once('pipe', () => reply.raw.flushHeaders());
      return asAttachment(reply, `${crawl.name}.${extension}`, mediaType).send(content);
    },
  );

  app.get('/api/fleet', { schema: documented('Workers, queue depths and the bottleneck') }, () => fleetStatus(context));
}

export function addPageRoutes(app: App, context: Context): void {
  const oneUrl = { params: named, querystring: aboutUrl };

  const searching = z.object({
    q: queryText,
    limit: count(1, 1000, 20),
    crawl: shortText.optional(),
    host: shortText.optional(),
    cursor: shortText.optional(),
  });
  const result = row.extend({
    snippet: z.string().nullable().describe('Plain text around the match, in a crawl with `fullText`'),
    snippetMatches: z.array(z.array(z.number())).describe('The start and end of each match in it, in UTF-16 units'),
  });
  const results = z.object({ results: z.array(result), next: z.string().nullable().describe('The next `cursor`') });
  app.get(
    '/api/search',
    { schema: { ...documented('Search titles, URLs and indexed text', results), querystring: searching } },
    ({ query: { q, ...options } }) => search(context, q, options),
  );

  const fate = z.looseObject({
    url: z.string(),
    verdict: z.enum(URL_STATUSES),
    code: z.string().nullable(),
    sentence: z.string(),
    chain: z.array(z.string()),
    row: row.nullable(),
  });
  const problem = z.looseObject({ code: z.string(), message: z.string() });
  const advice = z.looseObject({
    sentence: z.string(),
    conditions: z.array(z.string()),
    steps: z.array(anyObject),
    command: z.string(),
  });
  const why = fate.extend({
    outcome: z.enum(URL_OUTCOMES),
    twin: fate.nullable().describe('The whole answer for a URL that differs only slightly'),
    destination: fate.nullable().describe('Where its redirects end'),
    notInSearch: problem.extend({ url: z.string().nullable() }).nullable(),
    obstacles: z.array(problem),
    advice: z.array(advice),
  });
  app.get(
    '/api/crawls/:name/why',
    { schema: { ...documented('What happened to a URL, and why', why), ...oneUrl } },
    async ({ params, query }) => whyUrl(context, await getCrawl(context, params.name), query.url),
  );

  app.get(
    '/api/crawls/:name/page',
    { schema: { ...documented("A page's row, response headers and links"), ...oneUrl } },
    async ({ params, query }) => {
      const { row: own, links, capture } = await pageDetail(context, await getCrawl(context, params.name), query.url);
      return { row: own, links, headers: capture && shownHeaders(capture) };
    },
  );

  app.get(
    '/api/crawls/:name/bytes',
    { schema: { ...documented("A page's stored body, without its content coding", z.unknown()), ...oneUrl } },
    async ({ params, query }, reply) => {
      const crawl = await getCrawl(context, params.name);
      const { fileName, bytes } = await pageBytes(context, crawl, query.url);
      return asAttachment(reply, fileName, 'application/octet-stream').send(Buffer.from(bytes));
    },
  );

  app.get(
    '/api/crawls/:name/markdown',
    { schema: { ...documented("A page's content as Markdown"), ...oneUrl } },
    async ({ params, query }) => pageMarkdown(context, await getCrawl(context, params.name), query.url),
  );

  app.get(
    '/api/url',
    { schema: { ...documented("A URL's parts and forms", anyObject), querystring: aboutUrl } },
    ({ query }) => describeUrl(query.url),
  );
}
