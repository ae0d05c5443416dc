import { startRecrawl, type Context, type Crawl } from '@crawlfleet/client';
import { checkBrowser } from '../../browser.ts';
import { withCrawl } from '../connection.ts';
import { checkPlugin, rolesOf, runUnlessDetached, type RunFlags } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';

export async function recrawl(name: string, flags: RunFlags & SettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  async function work(context: Context, crawl: Crawl): Promise<void> {
    await checkPlugin(flags, context, crawl, settings);
    await checkBrowser(context, { ...crawl.settings, ...settings }, flags);
    await startRecrawl(context, crawl, settings);
    await runUnlessDetached(flags, context, crawl);
  }
  await withCrawl(flags, name, work, rolesOf(flags));
}
