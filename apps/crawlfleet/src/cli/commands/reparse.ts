import { crawlProgress, reloadCrawl, reparseRenders, startReparse, type Context, type Crawl } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { checkBrowser } from '../../browser.ts';
import { runReparse } from '../../run.ts';
import { commandFor, goOnWords, withCrawl } from '../connection.ts';
import { checkPlugin, rolesOf, runUnlessDetached, type RunFlags } from '../foreground.ts';
import { keepHeapSmall } from '../heap.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { withProgress } from '../progress.ts';
import { stopSignal } from '../signals.ts';
import { pluginLines } from '../summary.ts';
import { say } from '../terminal.ts';

export async function reparse(name: string, flags: RunFlags & SettingFlags): Promise<void> {
  keepHeapSmall();
  const settings = await settingsOf(flags);
  async function work(context: Context, crawl: Crawl): Promise<void> {
    if (settings.plugin === undefined) await checkPlugin(flags, context, crawl, settings);
    await checkBrowser(context, settings, flags);
    const before = await crawlProgress(context, crawl);
    await startReparse(context, crawl, settings);
    if (flags.detach) return say(`Submitted a reparse of ${name}. It runs where a fleet or \`serve\` does.`);
    if (reparseRenders(settings)) return runUnlessDetached(flags, context, crawl);
    const signal = stopSignal();
    await withProgress(
      context,
      (hooks) => runReparse(context, crawl, { ...hooks, signal }),
      (status) => `${formatCount(status.reparse.pages)} read again`,
    );
    const status = await crawlProgress(context, await reloadCrawl(context, crawl));
    const { pages, titles, records, missing } = status.reparse;
    const changed = [
      counted(titles, 'title'),
      ...(status.plugin !== null || records > 0 ? [counted(records, 'record')] : []),
    ];
    say(`Read ${counted(pages, 'page')} of ${name} again: ${changed.join(' and ')} changed.`);
    if (status.dataErrors > 0) say(...pluginLines(status));
    if (missing > 0) say(`${counted(missing, 'page')} had no readable bytes stored, and stayed the same.`);
    if (crawl.state === 'finished' && status.state === 'running' && status.pending > before.pending) {
      say(
        `Its links queued ${counted(status.pending - before.pending, 'URL')}. To fetch them:`,
        `  ${commandFor(flags, ...goOnWords(name, status.plugin))}`,
      );
    }
    if (signal.aborted) process.exitCode = Number(signal.reason);
  }
  await withCrawl(flags, name, work, rolesOf(flags));
}
