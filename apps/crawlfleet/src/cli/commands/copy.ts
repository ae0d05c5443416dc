import { copyCrawl, reloadCrawl, type CopyOptions } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { commandFor, goOnWords, withCrawl, type GlobalFlags } from '../connection.ts';
import { stopSignal } from '../signals.ts';
import { say, showStatusLine, warn } from '../terminal.ts';

export function copy(name: string, flags: GlobalFlags & Pick<CopyOptions, 'to' | 'toArchiveUrl'>): Promise<void> {
  return withCrawl(flags, name, async (context, crawl) => {
    const signal = stopSignal();
    const onProgress: CopyOptions['onProgress'] = ({ part, done, total }) => {
      if (process.stderr.isTTY) showStatusLine(`Copying ${part}: ${formatCount(done)} of ${formatCount(total)}`);
    };
    try {
      const { to, toArchiveUrl } = flags;
      const { state, missingSegments } = await copyCrawl(context, crawl, {
        to,
        toArchiveUrl,
        onProgress,
        signal,
      }).finally(() => showStatusLine(''));
      say(`Copied ${name}. It is ${state} there, and ${(await reloadCrawl(context, crawl)).state} here.`);
      if (missingSegments > 0)
        warn(`The archive here lacks ${counted(missingSegments, 'segment')}, so the copy does too.`);
      if (state !== 'running' && state !== 'paused') return;
      const words = state === 'paused' ? ['resume', name] : goOnWords(name, crawl.settings.plugin);
      const archive = toArchiveUrl ? ['--archive-url', toArchiveUrl] : [];
      say(
        state === 'paused' ? 'To go on there:' : "That database's workers take it up. If it has none:",
        `  ${commandFor({ ...flags, databaseUrl: to }, ...words, ...archive)}`,
      );
    } catch (error) {
      if (!signal.aborted || error !== signal.reason) throw error;
      warn(`The copy of ${name} is not whole yet. The same command goes on with it.`);
      process.exitCode = Number(signal.reason);
    }
  });
}
