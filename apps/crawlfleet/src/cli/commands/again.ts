import { counted, formatCount, parseHost } from '@crawlfleet/model';
import { retryWhileUnavailable, sleep } from '@crawlfleet/runtime';
import {
  changeSettings,
  crawlStatus,
  isParsing,
  retryUrls,
  startRecrawl,
  startReparse,
  type CrawlStatus,
} from '@crawlfleet/store';
import { reloaded, runInForeground, sayDetached } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { commandFor, withCrawl, type ConnectionOptions } from '../connection.ts';
import { whileRunning } from '../../roles.ts';
import { stopSignal } from '../signals.ts';
import { say, showStatusLine } from '../terminal.ts';

type Flags = ConnectionOptions & SettingFlags & { detach?: boolean };

export function retry(name: string, flags: Flags & { host?: string; code?: string }): Promise<void> {
  const only = {
    host: flags.host === undefined ? undefined : parseHost(flags.host),
    code: flags.code?.trim().toLowerCase(),
  };
  return withCrawl(
    flags,
    name,
    async (services, crawl) => {
      const queued = await retryUrls(services.database, crawl, only);
      say(queued > 0 ? `Queued ${counted(queued, 'URL')} again.` : `${name} has no such failure to retry.`);
      const { state } = await reloaded(services, crawl);
      if (state === 'paused') say('The crawl is paused. To go on:', `  ${commandFor(flags, 'crawl', '--name', name)}`);
      if (state !== 'running') return;
      return flags.detach ? sayDetached(flags, crawl) : runInForeground(flags, services, crawl);
    },
    { roles: flags.detach ? 'none' : 'all' },
  );
}

export async function recrawl(name: string, flags: Flags): Promise<void> {
  const settings = await settingsOf(flags);
  await withCrawl(
    flags,
    name,
    async (services, crawl) => {
      await startRecrawl(services.database, crawl, settings);
      return flags.detach ? sayDetached(flags, crawl) : runInForeground(flags, services, crawl);
    },
    { roles: flags.detach ? 'none' : 'all' },
  );
}

export async function reparse(name: string, flags: Flags): Promise<void> {
  const settings = await settingsOf(flags);
  await withCrawl(
    flags,
    name,
    async (services, crawl) => {
      const { database } = services;
      await changeSettings(database, crawl, settings);
      await startReparse(database, crawl);
      if (flags.detach) return say(`Submitted a reparse of ${name}. It runs where a fleet or \`serve\` does.`);
      const stop = stopSignal();
      const tally = async (): Promise<CrawlStatus['reparse']> => (await crawlStatus(database, crawl)).reparse;
      await whileRunning(
        ['scheduler', 'parser'],
        services,
        { crawlId: crawl.id, offers: false },
        stop,
        async (over) => {
          while (
            !over.aborted &&
            (await retryWhileUnavailable(
              () => isParsing(database, crawl.id),
              over,
              () => {},
            ))
          ) {
            if (process.stderr.isTTY) showStatusLine(`${formatCount((await tally()).pages)} read again`);
            await sleep(100, over);
          }
          showStatusLine('');
        },
      );
      const { pages, titles, missing } = await tally();
      say(`Read ${counted(pages, 'page')} of ${name} again: ${counted(titles, 'title')} changed.`);
      if (missing > 0) say(`${counted(missing, 'page')} had no readable bytes stored, and stayed the same.`);
      if (stop.aborted) process.exitCode = Number(stop.reason);
    },
    { roles: flags.detach ? 'none' : 'all' },
  );
}
