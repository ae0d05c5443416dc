import { crawlProgress } from '@crawlfleet/client';
import { changesInput, shortText } from '@crawlfleet/client/inputs';
import { changeDetail, newestChanges } from '@crawlfleet/export';
import { CrawlfleetError, UsageError } from '@crawlfleet/model';
import * as z from 'zod';
import { named } from '../../api/schemas.ts';
import type { App, Context } from '../../context.ts';
import { sendPage } from '../layout.ts';
import { damagedLink, pagingQuery, placeOf } from '../paging.ts';
import { changesView, changeView } from './views.ts';

/** Fewer than other lists show, since each diff is made from stored bytes. */
const CHANGES_ON_PAGE = 20;

/** A form sends an empty value for "Any". */
const orAny = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema.optional());

export function addChangePages(app: App, context: Context): void {
  const { change, contains } = changesInput.shape;
  const querystring = z.strictObject({
    change: orAny(change),
    contains,
    lastRecrawl: orAny(z.stringbool()),
    ...pagingQuery,
  });
  app.get('/crawls/:name/changes', { schema: { querystring } }, async ({ crawl, query }, reply) => {
    const { after, ...filter } = query;
    const paging = { after: placeOf(query).cursor, limit: CHANGES_ON_PAGE };
    const page = await newestChanges({ ...context, crawl }, filter, paging).catch((error: unknown) => {
      throw error instanceof UsageError ? damagedLink() : error;
    });
    return sendPage(reply, context, changesView(await crawlProgress(context, crawl), filter, after, page));
  });

  const schema = { params: named.extend({ cursor: shortText }), querystring: z.strictObject({}) };
  app.get('/crawls/:name/changes/:cursor', { schema }, async ({ crawl, params }, reply) => {
    const line = await changeDetail({ ...context, crawl }, params.cursor).catch((error: unknown) => {
      throw error instanceof UsageError ? new CrawlfleetError('not_found', `${crawl.name} has no such change.`) : error;
    });
    return sendPage(reply, context, changeView(crawl.name, line));
  });
}
