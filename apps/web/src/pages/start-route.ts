import { hash } from 'node:crypto';
import { findCrawl, startCrawl, type Crawl } from '@crawlfleet/client';
import { parseCrawlName } from '@crawlfleet/model';
import type { App, Context } from '../context.ts';
import { pastedSeeds } from '../seed-list.ts';
import { sendPage } from './layout.ts';
import { crawlPath } from './parts.ts';
import { formFields, refusalOf, type FormFields } from './refusal.ts';
import { dashboard } from './routes.ts';
import { editedSettings } from './settings/read-fields.ts';
import { startFormOf } from './start-form.ts';

const REPEAT_MS = 5000;

export function addStartRoute(app: App, context: Context): void {
  const recent = new Map<string, Promise<Crawl>>();

  async function start(fields: FormFields, earlier: Promise<Crawl> | undefined): Promise<Crawl> {
    const started = await earlier?.catch(() => undefined);
    if (started && (await findCrawl(context, started.name))?.id === started.id) return started;
    const name = fields['name']?.trim();
    return startCrawl(context, {
      name: name ? parseCrawlName(name) : undefined,
      seeds: pastedSeeds(context, fields['seeds']),
      settings: editedSettings(fields),
    });
  }

  /** A double click posts the form twice, and the browser shows the second answer. So both get the same crawl. */
  function startOnce(fields: FormFields): Promise<Crawl> {
    const key = hash('sha256', JSON.stringify(fields));
    const crawl = start(fields, recent.get(key));
    recent.set(key, crawl);
    return crawl.finally(() => setTimeout(() => recent.delete(key), REPEAT_MS).unref());
  }

  app.post('/crawls', { schema: { body: formFields } }, async ({ body }, reply) => {
    try {
      return reply.redirect(crawlPath((await startOnce(body)).name), 303);
    } catch (error) {
      const refusal = refusalOf(error, body);
      return sendPage(reply.code(refusal.status), context, await dashboard(context, startFormOf(context, refusal)));
    }
  });
}
