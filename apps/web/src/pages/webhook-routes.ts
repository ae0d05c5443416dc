import { operations, webhookDeliveries } from '@crawlfleet/client';
import * as z from 'zod';
import type { App, Context } from '../context.ts';
import { sendPage } from './layout.ts';
import { redirectWithNotice } from './notices.ts';
import { crawlPath } from './parts.ts';
import { webhookView } from './webhook-view.ts';

export function addWebhookPages(app: App, context: Context): void {
  app.get('/crawls/:name/webhook', { schema: { querystring: z.strictObject({}) } }, async ({ crawl }, reply) =>
    sendPage(reply, context, webhookView(crawl.name, await webhookDeliveries(context, crawl))),
  );

  app.post('/crawls/:name/redeliver', async ({ crawl }, reply) => {
    await operations.redeliver(context, crawl);
    return redirectWithNotice(reply, crawlPath(crawl.name, '/webhook'), [
      'Asked for a new attempt at what is undelivered.',
    ]);
  });
}
