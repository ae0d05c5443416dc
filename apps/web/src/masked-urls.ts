import { withStoredPassword } from '@crawlfleet/client';
import type { App, Context } from './context.ts';

type Fields = Record<string, unknown> | null | undefined;

/** Links and buttons name a URL with its password masked. Each route of a crawl gets the real one. */
export function unmaskUrls(app: App, context: Context): void {
  app.addHook('preHandler', async ({ params, query, body }) => {
    const crawl = (params as Fields)?.['name'];
    if (typeof crawl !== 'string') return;
    for (const fields of [query, body] as Fields[]) {
      if (typeof fields?.['url'] === 'string') fields['url'] = await withStoredPassword(context, crawl, fields['url']);
    }
  });
}
