import { changeBytes } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { readChanges } from '@crawlfleet/export';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { asAttachment } from './attachment.ts';
import { count, documented, named } from './schemas.ts';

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

export function addChangeRoutes(app: App, context: Context): void {
  const querystring = z.strictObject({
    since: shortText.optional().describe("A line's `cursor`"),
    limit: count(1, 1000, 100),
  });
  const log = documented(
    'What recrawls found, oldest first. An empty list is the end',
    { querystring },
    z.object({ changes: z.array(line) }),
  );
  app.get('/api/crawls/:name/changes', log, async ({ crawl, query }) => ({
    changes: await readChanges({ ...context, crawl }, query),
  }));

  const params = named.extend({ cursor: shortText, version: z.enum(['before', 'after']) });
  const body = documented("A page's body before or after a change", { params }, z.unknown());
  app.get('/api/crawls/:name/changes/:cursor/:version', body, async ({ crawl, params: { cursor, version } }, reply) => {
    const bytes = await changeBytes({ ...context, crawl }, cursor, version);
    const fileName = `${crawl.name}-${cursor.trim()}-${version}`;
    return asAttachment(reply, fileName, 'application/octet-stream').send(Buffer.from(bytes));
  });
}
