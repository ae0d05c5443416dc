import { findCrawl, reloadCrawl, removeCrawl, type Crawl } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { counted } from '@crawlfleet/model';
import * as z from 'zod';
import type { App, Context } from '../../context.ts';
import { crawlPage } from '../crawl-view.ts';
import { sendPage } from '../layout.ts';
import { redirectWithNotice } from '../notices.ts';
import { crawlPath } from '../parts.ts';
import { refusalOf, type FormFields } from '../refusal.ts';
import { CRAWL_ACTIONS } from './actions.ts';

const body = z.object({ host: shortText.optional(), code: shortText.optional() }).catchall(z.string());

/** The field `back` names the page to return to. */
const returnPath = (crawl: Crawl, back?: string): string => (back === 'dashboard' ? '/' : crawlPath(crawl.name));

/** The forms of a crawl's page, which is also where a refusal is shown. */
export function addCrawlForms(app: App, context: Context): void {
  for (const [verb, act] of Object.entries(CRAWL_ACTIONS)) {
    app.post(`/crawls/:name/${verb}`, { schema: { body } }, async (request, reply) => {
      const [crawl, fields] = [request.crawl, request.body as FormFields];
      try {
        return redirectWithNotice(reply, returnPath(crawl, fields['back']), await act(context, crawl, fields));
      } catch (error) {
        const refusal = refusalOf(error, fields);
        const view = await crawlPage(context, await reloadCrawl(context, crawl), refusal);
        return sendPage(reply.code(refusal.status), context, view);
      }
    });
  }

  // Not `:name`, which must exist: the second post of a double click finds the crawl gone, and ends on the dashboard too.
  app.post<{ Params: { crawl: string } }>('/crawls/:crawl/delete', async ({ params: { crawl: name } }, reply) => {
    const crawl = await findCrawl(context, name);
    if (!crawl) return redirectWithNotice(reply, '/', [`There is no crawl named ${name} now.`]);
    const left = await removeCrawl(context, crawl);
    const kept = `The archive keeps ${counted(left, 'segment')} of another database.`;
    return redirectWithNotice(reply, '/', [`Deleted ${name}.`, ...(left > 0 ? [kept] : [])]);
  });
}
