import { unmaskUrl } from '@crawlfleet/store';
import type { Context } from './context.ts';
import { getCrawl } from './crawls.ts';

/** Puts back the password of a crawl's URL that was shown as `user:***@host`. Any other text stays as it is. */
export async function withStoredPassword(context: Context, crawlName: string, typed: string): Promise<string> {
  if (!/^https?:\/\/[^/?#:@\0]*:\*{3}@[^\0]*$/.test(typed)) return typed;
  const crawl = await getCrawl(context, crawlName);
  return (await unmaskUrl(context.database, crawl.id, typed)) ?? typed;
}
