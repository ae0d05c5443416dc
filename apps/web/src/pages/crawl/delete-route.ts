import { findCrawl, removeCrawl } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import type { App, Context } from '../../context.ts';
import { redirectWithNotice } from '../notices.ts';

/** Always ends on the dashboard, also after a double click, whose second post finds the crawl gone. */
export function addDeleteRoute(app: App, context: Context): void {
  app.post<{ Params: { crawl: string } }>('/crawls/:crawl/delete', async ({ params: { crawl: name } }, reply) => {
    const crawl = await findCrawl(context, name);
    if (!crawl) return redirectWithNotice(reply, '/', [`There is no crawl named ${name} now.`]);
    const left = await removeCrawl(context, crawl);
    const kept = `The archive keeps ${counted(left, 'segment')} of another database.`;
    return redirectWithNotice(reply, '/', [`Deleted ${name}.`, ...(left > 0 ? [kept] : [])]);
  });
}
