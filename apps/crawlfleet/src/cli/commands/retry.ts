import { reloadCrawl, retryUrls, type Context, type Crawl, type RetryFilter } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { commandFor, withCrawl } from '../connection.ts';
import { rolesOf, runUnlessDetached, type RunFlags } from '../foreground.ts';
import { say } from '../terminal.ts';

export function retry(name: string, flags: RunFlags & RetryFilter): Promise<void> {
  async function work(context: Context, crawl: Crawl): Promise<void> {
    const queued = await retryUrls(context, crawl, flags);
    say(queued > 0 ? `Queued ${counted(queued, 'URL')} again.` : `${name} has no such failure to retry.`);
    const { state } = await reloadCrawl(context, crawl);
    if (state === 'paused') say('The crawl is paused. To go on:', `  ${commandFor(flags, 'crawl', '--name', name)}`);
    if (state === 'running') await runUnlessDetached(flags, context, crawl);
  }
  return withCrawl(flags, name, work, rolesOf(flags));
}
