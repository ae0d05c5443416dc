import { crawlProgress, startReparse, type Context, type Crawl } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { runReparse } from '../../run.ts';
import { withCrawl } from '../connection.ts';
import { rolesOf, type RunFlags } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { withProgress } from '../progress.ts';
import { stopSignal } from '../signals.ts';
import { say } from '../terminal.ts';

export async function reparse(name: string, flags: RunFlags & SettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  async function work(context: Context, crawl: Crawl): Promise<void> {
    await startReparse(context, crawl, settings);
    if (flags.detach) return say(`Submitted a reparse of ${name}. It runs where a fleet or \`serve\` does.`);
    const signal = stopSignal();
    await withProgress(
      context,
      (hooks) => runReparse(context, crawl, { ...hooks, signal }),
      (status) => `${formatCount(status.reparse.pages)} read again`,
    );
    const { pages, titles, missing } = (await crawlProgress(context, crawl)).reparse;
    say(`Read ${counted(pages, 'page')} of ${name} again: ${counted(titles, 'title')} changed.`);
    if (missing > 0) say(`${counted(missing, 'page')} had no readable bytes stored, and stayed the same.`);
    if (signal.aborted) process.exitCode = Number(signal.reason);
  }
  await withCrawl(flags, name, work, rolesOf(flags));
}
