import {
  addSeeds,
  crawlProgress,
  findCrawl,
  heldBackWarnings,
  limitsOnSeeds,
  nameOf,
  startOrResumeCrawl,
  type Context,
  type Crawl,
} from '@crawlfleet/client';
import { counted, flagOf, parseCrawlName, UsageError } from '@crawlfleet/model';
import { checkBrowser } from '../../browser.ts';
import { commandFor, connected, withCrawl, type GlobalFlags } from '../connection.ts';
import { checkPlugin, exitIfNothingFetched, rolesOf, runUnlessDetached, type RunFlags } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { withSeeds } from '../seeds.ts';
import { countsLine, stateOf } from '../summary.ts';
import { say } from '../terminal.ts';
import { sayIfUnattended } from './control.ts';

type CrawlFlags = RunFlags & SettingFlags & { name?: string; seeds?: string };

export async function crawl(typed: string[], flags: CrawlFlags): Promise<void> {
  const settings = await settingsOf(flags);
  const name = flags.name === undefined ? undefined : parseCrawlName(flags.name);
  await withSeeds(typed, flags.seeds, (seeds) => {
    const request = { name: nameOf({ name, seeds }), seeds, settings };
    return connected(flags, { create: seeds.name !== undefined, ...rolesOf(flags) }, async (context) => {
      const stored = await findCrawl(context, request.name);
      if (stored) await checkPlugin(flags, context, stored, settings);
      await checkBrowser(context, { ...stored?.settings, ...settings }, flags);
      const started = await startOrResumeCrawl(context, request);
      if (started.wasFinished) return sayFinished(flags, context, started.crawl);
      return runUnlessDetached(flags, context, started.crawl);
    });
  });
}

async function sayFinished(flags: GlobalFlags, context: Context, finished: Crawl): Promise<void> {
  const status = await crawlProgress(context, finished);
  say(
    `${finished.name} ${stateOf(finished)} on ${status.endedAt?.replace(/T(.{8}).*/, ' at $1 UTC')}: ${countsLine(status)}.`,
    'To visit its pages again:',
    `  ${commandFor(flags, 'recrawl', finished.name)}`,
  );
  exitIfNothingFetched(status);
}

export function add(name: string, typed: string[], flags: GlobalFlags & { seeds?: string }): Promise<void> {
  return withSeeds(typed, flags.seeds, (seeds) => {
    if (seeds.name === undefined) throw new UsageError('no_seeds', 'Give a URL or --seeds FILE.');
    return withCrawl(flags, name, async (context, stored) => {
      say(
        `Added ${counted(await addSeeds(context, stored, seeds), 'new seed')} to ${name}.`,
        ...(await heldBackWarnings(context, stored, 'seeds')),
      );
      const lift = (await limitsOnSeeds(context, stored)).flatMap((limit) => [flagOf(limit), 'none']);
      await sayIfUnattended(flags, context, stored, lift);
    });
  });
}
