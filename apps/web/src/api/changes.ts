import { changeBytes, webhookDeliveries } from '@crawlfleet/client';
import { changesInput, shortText } from '@crawlfleet/client/inputs';
import { CHANGE_COLUMNS, openChanges, readChanges } from '@crawlfleet/export';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { asAttachment } from './attachment.ts';
import { sendListing, whenClientLeaves } from './listing.ts';
import { documented, named } from './schemas.ts';

const text = z.string().nullable();
const line = z.looseObject({
  url: z.string(),
  change: z.enum(['new', 'changed', 'gone']),
  at: z.string(),
  cursor: z.string(),
  status: z.number().nullable(),
  location: text,
  title: text,
  diff: text.describe("A unified diff of the page's Markdown, and of its title and records if they differ"),
  diffNote: text.describe('Why the diff is null, or is less than was asked for'),
});

async function* inBatches(lines: AsyncIterable<object>): AsyncIterable<object[]> {
  for await (const each of lines) yield [each];
}

export function addChangeRoutes(app: App, context: Context): void {
  const querystring = changesInput.extend({
    lastRecrawl: z.stringbool().optional().describe('Only the newest line of each page that the last recrawl found'),
    limit: z.coerce.number().int().min(1).max(1000).optional().describe('By default 100, or with `format` all'),
    format: z.enum(['jsonl', 'csv']).optional().describe('Gives the lines as a file'),
  });
  const log = documented(
    'What recrawls found, oldest first. An empty list is the end',
    { querystring },
    z.object({ changes: z.array(line) }),
  );
  app.get('/api/crawls/:name/changes', log, async ({ crawl, query: { format, ...options } }, reply) => {
    const source = { ...context, crawl, signal: whenClientLeaves(reply) };
    if (!format) return { changes: await readChanges(source, { ...options, limit: options.limit ?? 100 }) };
    const lines = await openChanges(source, options);
    return sendListing(reply, `${crawl.name}-changes`, { format, columns: CHANGE_COLUMNS }, inBatches(lines));
  });

  const deliveries = documented("A webhook's status, its next events and its last attempts, or null", {}, z.unknown());
  app.get('/api/crawls/:name/webhook', deliveries, ({ crawl }) => webhookDeliveries(context, crawl));

  const params = named.extend({ cursor: shortText, version: z.enum(['before', 'after']) });
  const body = documented("A page's body before or after a change", { params }, z.unknown());
  app.get('/api/crawls/:name/changes/:cursor/:version', body, async ({ crawl, params: { cursor, version } }, reply) => {
    const bytes = await changeBytes({ ...context, crawl }, cursor, version);
    const fileName = `${crawl.name}-${cursor.trim()}-${version}`;
    return asAttachment(reply, fileName, 'application/octet-stream').send(Buffer.from(bytes));
  });
}
