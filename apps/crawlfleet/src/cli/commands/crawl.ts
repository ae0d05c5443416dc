import {
  crawlProgress,
  findCrawl,
  limitsOnSeeds,
  nameOf,
  operations,
  startOrResumeCrawl,
  type Context,
  type Crawl,
} from '@crawlfleet/client';
import { counted, flagOf, parseCrawlName, UsageError } from '@crawlfleet/model';
import { runningHere } from '../../run.ts';
import { commandFor, connected, withCrawl, type GlobalFlags } from '../connection.ts';
import {
  exitIfNothingFetched,
  rolesOf,
  runUnlessDetached,
  warnOfNewPlugin,
  withCrawlToRun,
  type RunFlags,
} from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { withSeeds } from '../seeds.ts';
import { countsLine, stateOf } from '../summary.ts';
import { say } from '../terminal.ts';
import { sayIfUnattended } from './control.ts';
import { deliverInForeground } from './redeliver.ts';

type CrawlFlags = RunFlags & SettingFlags & { name?: string; seeds?: string };

export async function crawl(typed: string[], flags: CrawlFlags): Promise<void> {
  const settings = await settingsOf(flags);
  const name = flags.name === undefined ? undefined : parseCrawlName(flags.name);
  if (settings.fullText && !flags.detach) (await import('@crawlfleet/parser')).prepareFullText();
  await withSeeds(typed, flags.seeds, (seeds) => {
    const request = { name: nameOf({ name, seeds }), seeds, settings };
    return connected(flags, { create: seeds.name !== undefined, ...rolesOf(flags) }, async (context) => {
      const stored = await findCrawl(context, request.name);
      const started = await startOrResumeCrawl(runningHere(context, flags), request);
      if (stored) warnOfNewPlugin(stored, settings);
      if (started.wasFinished) return sayFinished(flags, context, started.crawl);
      return runUnlessDetached(flags, context, started.crawl);
    });
  });
}

async function sayFinished(flags: RunFlags, context: Context, finished: Crawl): Promise<void> {
  const status = await crawlProgress(context, finished);
  say(
    `${finished.name} ${stateOf(finished)} on ${status.endedAt?.replace(/T(.{8}).*/, ' at $1 UTC')}: ${countsLine(status)}.`,
    'To visit its pages again:',
    `  ${commandFor(flags, 'recrawl', finished.name)}`,
  );
  if (finished.settings.webhook && !flags.detach) await deliverInForeground(context, finished);
  exitIfNothingFetched(status);
}

export function recrawl(name: string, flags: RunFlags & SettingFlags): Promise<void> {
  return withCrawlToRun(flags, name, async (context, stored, settings) => {
    await operations.recrawl(context, stored, settings);
    warnOfNewPlugin(stored, settings);
    await runUnlessDetached(flags, context, stored);
  });
}

export function add(name: string, typed: string[], flags: GlobalFlags & { seeds?: string }): Promise<void> {
  return withSeeds(typed, flags.seeds, (seeds) => {
    if (seeds.name === undefined) throw new UsageError('no_seeds', 'Give a URL or --seeds FILE.');
    return withCrawl(flags, name, async (context, stored) => {
      const { added, warnings } = await operations.add(context, stored, seeds);
      say(`Added ${counted(added, 'new seed')} to ${name}.`, ...warnings);
      const lift = (await limitsOnSeeds(context, stored)).flatMap((limit) => [flagOf(limit), 'none']);
      await sayIfUnattended(flags, context, stored, lift);
    });
  });
}
