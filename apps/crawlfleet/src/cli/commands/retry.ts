import {
  changeSettings,
  crawlProgress,
  heldBackWarnings,
  reloadCrawl,
  retryUrls,
  type Context,
  type Crawl,
  type RetryFilter,
} from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { checkBrowser } from '../../browser.ts';
import { commandFor, goOnWords, withCrawl } from '../connection.ts';
import { checkPlugin, rolesOf, runUnlessDetached, type RunFlags } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { say } from '../terminal.ts';

export async function retry(name: string, flags: RunFlags & RetryFilter & SettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  async function work(context: Context, crawl: Crawl): Promise<void> {
    await checkPlugin(flags, context, crawl, settings);
    await checkBrowser(context, crawl.settings, flags);
    await changeSettings(context, crawl, settings);
    const queued = await retryUrls(context, crawl, flags);
    say(
      queued > 0 ? `Queued ${counted(queued, 'URL')} again.` : `${name} has no such failure to retry.`,
      ...(await heldBackWarnings(context, crawl, 'retries')),
    );
    const disallowed = (await crawlProgress(context, crawl)).errors['robots_disallowed'];
    if (disallowed && flags.code === undefined) {
      say(
        `${name} has ${counted(disallowed, 'URL')} that robots.txt disallowed. If that file has changed:`,
        `  ${commandFor(flags, 'retry', name, '--code', 'robots_disallowed')}`,
      );
    }
    const {
      state,
      settings: { plugin },
    } = await reloadCrawl(context, crawl);
    if (state === 'paused') say('The crawl is paused. To go on:', `  ${commandFor(flags, ...goOnWords(name, plugin))}`);
    if (state === 'running') await runUnlessDetached(flags, context, crawl);
  }
  return withCrawl(flags, name, work, rolesOf(flags));
}
