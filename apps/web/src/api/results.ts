import {
  allCrawls,
  crawlHistory,
  crawlReport,
  describeUrl,
  fleetStatus,
  pageBytes,
  pageDetail,
  pageMarkdown,
  search,
  shownHeaders,
  URL_OUTCOMES,
  URL_STATUSES,
  whyUrl,
} from '@crawlfleet/client';
import { searchInput } from '@crawlfleet/client/inputs';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { asAttachment } from './attachment.ts';
import { aboutUrl, anyObject, count, documented, queryText, row, status } from './schemas.ts';

export function addCrawlRoutes(app: App, context: Context): void {
  app.get('/api/crawls', documented('All crawls', {}, z.object({ crawls: z.array(status) })), async () => ({
    crawls: await allCrawls(context),
  }));

  app.get('/api/crawls/:name', documented('What `status --json` prints', {}, status), ({ crawl }) =>
    crawlReport(context, crawl),
  );

  const history = documented('Rate, backlog, errors and response times over time', {});
  app.get('/api/crawls/:name/history', history, async ({ crawl }) => ({ samples: await crawlHistory(context, crawl) }));

  app.get('/api/fleet', documented('Workers, queue depths and the bottleneck', {}), () => fleetStatus(context));
}

export function addPageRoutes(app: App, context: Context): void {
  const oneUrl = { querystring: aboutUrl };

  const querystring = z.object({ q: queryText, limit: count(1, 1000, 20), ...searchInput.shape });
  const result = row.extend({
    snippet: z.string().nullable().describe('Plain text around the match, in a crawl with `fullText`'),
    snippetMatches: z.array(z.array(z.number())).describe('The start and end of each match in it, in UTF-16 units'),
    sectionUrl: z.string().nullable().describe("`url` with the fragment of the snippet's section, if that has one"),
  });
  const results = z.object({
    results: z.array(result),
    next: z.string().nullable().describe('The next `cursor`'),
    isCutShort: z.boolean().describe('The search stopped before it had checked enough pages. It goes on from `next`'),
    correctedQuery: z.string().nullable().describe('The query that was run, if a misspelt word was corrected'),
    hint: z.string().nullable().describe('Why there are no results, or what could not be searched for'),
  });
  const searching = documented('Search titles, URLs and indexed text', { querystring }, results);
  app.get('/api/search', searching, ({ query: { q, ...options } }) => search(context, q, options));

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
  app.get('/api/crawls/:name/why', documented('What happened to a URL, and why', oneUrl, why), ({ crawl, query }) =>
    whyUrl(context, crawl, query.url),
  );

  const page = documented("A page's row, response headers and links", oneUrl);
  app.get('/api/crawls/:name/page', page, async ({ crawl, query }) => {
    const { row: own, links, capture } = await pageDetail(context, crawl, query.url);
    return { row: own, links, headers: capture && shownHeaders(capture) };
  });

  const body = documented("A page's stored body, without its content coding", oneUrl, z.unknown());
  app.get('/api/crawls/:name/bytes', body, async ({ crawl, query }, reply) => {
    const { fileName, bytes } = await pageBytes(context, crawl, query.url);
    return asAttachment(reply, fileName, 'application/octet-stream').send(Buffer.from(bytes));
  });

  app.get('/api/crawls/:name/markdown', documented("A page's content as Markdown", oneUrl), ({ crawl, query }) =>
    pageMarkdown(context, crawl, query.url),
  );

  app.get('/api/url', documented("A URL's parts and forms", oneUrl), ({ query }) => describeUrl(query.url));
}
