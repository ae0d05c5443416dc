import { reloadCrawl, type Crawl } from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import * as z from 'zod';
import type { App, Context } from '../../context.ts';
import { crawlPage } from '../crawl-view.ts';
import { sendPage } from '../layout.ts';
import { redirectWithNotice } from '../notices.ts';
import { crawlPath } from '../parts.ts';
import { refusalOf, type FormFields } from '../refusal.ts';

/** Does something to a crawl, and gives the sentences that say what came of it. */
export type Action = (context: Context, crawl: Crawl, fields: FormFields) => Promise<string[]>;

const body = z.object({ host: shortText.optional(), code: shortText.optional() }).catchall(z.string());

/** The field `back` names the page to return to: `dashboard`, or a path on this server. */
function returnPath(crawl: Crawl, back = ''): string {
  if (back === 'dashboard') return '/';
  return /^\/(?![/\\])[!-~]*$/.test(back) ? back : crawlPath(crawl.name);
}

/** Adds `POST /crawls/NAME/VERB` for each. A refusal is shown on the crawl's page. */
export function addActions(app: App, context: Context, actions: Record<string, Action>): void {
  for (const [verb, act] of Object.entries(actions)) {
    app.post(`/crawls/:name/${verb}`, { schema: { body } }, async (request, reply) => {
      const fields = request.body as FormFields;
      const { crawl } = request;
      try {
        return redirectWithNotice(reply, returnPath(crawl, fields['back']), await act(context, crawl, fields));
      } catch (error) {
        const refusal = refusalOf(error, fields);
        const view = await crawlPage(context, await reloadCrawl(context, crawl), refusal);
        return sendPage(reply.code(refusal.status), context, view);
      }
    });
  }
}
