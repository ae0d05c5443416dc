import { asksForBrowser, crawlProgress, operations, reloadCrawl, reparseRenders } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { runReparse } from '../../run.ts';
import { commandFor, goOnWords } from '../connection.ts';
import { runUnlessDetached, withCrawlToRun, type RunFlags } from '../foreground.ts';
import { keepHeapSmall } from '../v8-flags.ts';
import { withProgress } from '../progress.ts';
import { stopSignal } from '../signals.ts';
import { pluginLines } from '../summary.ts';
import { say } from '../terminal.ts';

export async function reparse(name: string, flags: RunFlags): Promise<void> {
  keepHeapSmall();
  await withCrawlToRun(flags, name, async (context, crawl, settings) => {
    const before = await crawlProgress(context, crawl);
    await operations.reparse(context, crawl, settings);
    if (flags.detach) return say(`Submitted a reparse of ${name}. It runs where a fleet or \`serve\` does.`);
    if (asksForBrowser(settings) && before.rendered > 0) {
      say(
        `Pages that were rendered before stay as they are. To render them again: ${commandFor(flags, 'recrawl', name)}`,
      );
    }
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
      ...(status.plugin !== null || records > 0 || settings.extract?.length ? [counted(records, 'record')] : []),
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
  });
}
