import { counted, parseCrawlName, UsageError, type Settings } from '@crawlfleet/model';
import {
  addSeeds,
  changeSettings,
  crawlStatus,
  createCrawl,
  refuseIfCancelled,
  requireCrawl,
  resumeCrawl,
  type Crawl,
  type Database,
} from '@crawlfleet/store';
import { exitIfNothingFetched, reloaded, runInForeground, sayDetached } from '../foreground.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { commandFor, connected, withCrawl, type ConnectionOptions } from '../connection.ts';
import { withSeeds } from '../seeds.ts';
import { countsLine, stateOf } from '../summary.ts';
import { say } from '../terminal.ts';
import { sayIfUnattended } from './control.ts';

type CrawlFlags = ConnectionOptions & SettingFlags & { name?: string; seeds?: string; detach?: boolean };

export async function crawl(typed: string[], flags: CrawlFlags): Promise<void> {
  const settings = await settingsOf(flags);
  if (flags.name !== undefined) parseCrawlName(flags.name);
  await withSeeds(typed, flags.seeds, (seeds) => {
    const name = flags.name ?? seeds.name;
    if (name === undefined)
      throw new UsageError('no_seeds', 'Give a URL, --seeds FILE, or the --name of a crawl to resume.');
    const hasSeeds = seeds.name !== undefined;
    return connected(flags, { create: hasSeeds, roles: flags.detach ? 'none' : 'all' }, async (services) => {
      const { database } = services;
      const begun =
        (hasSeeds && (await createCrawl(database, name, settings))) || (await resume(database, name, settings));
      await addSeeds(database, begun, seeds.urls, { trusted: true });
      const current = await reloaded(services, begun);
      if (current.lastUrlId === 0)
        throw new UsageError('no_seeds', `The crawl ${name} has no seeds yet; give a URL or --seeds FILE.`);
      if (current.state === 'finished' && begun.state === 'finished') return sayFinished(flags, database, current);
      return flags.detach ? sayDetached(flags, current) : runInForeground(flags, services, current);
    });
  });
}

async function resume(database: Database, name: string, settings: Partial<Settings>): Promise<Crawl> {
  const stored = await requireCrawl(database, name);
  refuseIfCancelled(stored);
  await changeSettings(database, stored, settings);
  if (stored.state === 'paused') await resumeCrawl(database, stored);
  return stored;
}

async function sayFinished(connection: ConnectionOptions, database: Database, finished: Crawl): Promise<void> {
  const status = await crawlStatus(database, finished);
  say(
    `${finished.name} ${stateOf(finished)} on ${status.endedAt?.replace(/T(.{8}).*/, ' at $1 UTC')}: ${countsLine(status)}.`,
    'To visit its pages again:',
    `  ${commandFor(connection, 'recrawl', finished.name)}`,
  );
  exitIfNothingFetched(status);
}

export function add(name: string, typed: string[], flags: ConnectionOptions & { seeds?: string }): Promise<void> {
  return withSeeds(typed, flags.seeds, (seeds) => {
    if (seeds.name === undefined) throw new UsageError('no_seeds', 'Give a URL or --seeds FILE.');
    return withCrawl(flags, name, async (services, stored) => {
      const added = await addSeeds(services.database, stored, seeds.urls, { trusted: true });
      say(`Added ${counted(added, 'new seed')} to ${name}.`);
      await sayIfUnattended(flags, services, stored);
    });
  });
}
