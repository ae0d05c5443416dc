import { crawlProgress, operations, reloadCrawl, type RetryFilter } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { commandFor, goOnWords } from '../connection.ts';
import { runUnlessDetached, warnOfNewPlugin, withCrawlToRun, type RunFlags } from '../foreground.ts';
import { say } from '../terminal.ts';

export function retry(name: string, flags: RunFlags & RetryFilter): Promise<void> {
  const { host, code } = flags;
  return withCrawlToRun(flags, name, async (context, crawl, settings) => {
    const { retried, warnings } = await operations.retry(context, crawl, { host, code, ...settings });
    warnOfNewPlugin(crawl, settings);
    say(
      retried > 0 ? `Queued ${counted(retried, 'URL')} again.` : `${name} has no such failure to retry.`,
      ...warnings,
    );
    const { state, errors, plugin } = await crawlProgress(context, await reloadCrawl(context, crawl));
    const disallowed = errors['robots_disallowed'];
    if (disallowed && code === undefined) {
      say(
        `${name} has ${counted(disallowed, 'URL')} that robots.txt disallowed. If that file has changed:`,
        `  ${commandFor(flags, 'retry', name, '--code', 'robots_disallowed')}`,
      );
    }
    if (state === 'paused') say('The crawl is paused. To go on:', `  ${commandFor(flags, ...goOnWords(name, plugin))}`);
    if (state === 'running') await runUnlessDetached(flags, context, crawl);
  });
}
