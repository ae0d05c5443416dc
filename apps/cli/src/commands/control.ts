import readline from 'node:readline/promises';
import { deleteSegments } from '@crawlfleet/archive/delete-segments';
import { parseHost } from '@crawlfleet/core/domain';
import { CrawlfleetError, UsageError } from '@crawlfleet/core/errors';
import { counted, flagOf } from '@crawlfleet/core/words';
import { banHost, unbanHost } from '@crawlfleet/store/control/bans';
import { deleteCrawl } from '@crawlfleet/store/control/delete';
import { cancelCrawl, pauseCrawl, resumeCrawl } from '@crawlfleet/store/control/lifecycle';
import { changeSettings } from '@crawlfleet/store/control/settings';
import { crawlById, requireCrawl, type Crawl } from '@crawlfleet/store/crawls';
import { listWorkers } from '@crawlfleet/store/workers';
import { hasEnded } from '@crawlfleet/telemetry/process-space';
import type { Services } from '@crawlfleet/telemetry/services';
import { settingsOf, type SettingFlags } from '../options.ts';
import { commandFor, connected, withCrawl, type Place } from '../place.ts';
import { say } from '../terminal.ts';

/** On a laptop, a crawl that has work moves only while some command runs it. */
export async function sayIfUnattended(place: Place, { database }: Services, { id, name }: Crawl): Promise<void> {
  const isAttended = (await listWorkers(database)).some(
    (each) => each.role === 'scheduler' && each.alive && !hasEnded(each),
  );
  if (isAttended || (await crawlById(database, id))?.state !== 'running') return;
  say('No worker is running. To go on:', `  ${commandFor(place, 'crawl', '--name', name)}`);
}

const MOVES = { paused: pauseCrawl, resumed: resumeCrawl, cancelled: cancelCrawl };

export function move(name: string, to: keyof typeof MOVES, place: Place): Promise<void> {
  return withCrawl(place, name, async (services, crawl) => {
    await MOVES[to](services.database, crawl);
    say(`${name} is ${to}.`);
    await sayIfUnattended(place, services, crawl);
  });
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new UsageError('not_confirmed', 'There is no terminal to ask on; give --yes to delete.');
  const terminal = readline.createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^\s*y(?:es)?\s*$/i.test(answer);
}

export function remove(name: string, flags: Place & { yes?: boolean }): Promise<void> {
  return withCrawl(flags, name, async ({ database, archives }, crawl) => {
    if (!flags.yes && !(await confirm(`Delete ${name}, with all its rows and stored bytes?`))) {
      throw new CrawlfleetError('not_confirmed', 'Nothing was deleted.');
    }
    await deleteCrawl(database, crawl, (segments) => deleteSegments(archives, segments));
    say(`Deleted ${name}.`);
  });
}

export async function set(name: string, flags: Place & SettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  if (Object.keys(settings).length === 0)
    throw new UsageError('no_settings', 'Give a setting to change, such as --delay 2s.');
  await withCrawl(flags, name, async (services, crawl) => {
    const changed = await changeSettings(services.database, crawl, settings);
    say(
      changed.length > 0
        ? `Changed ${changed.map(flagOf).join(', ')} of ${name}.`
        : `${name} has these settings already.`,
    );
    await sayIfUnattended(flags, services, crawl);
  });
}

type BanFlags = Place & { crawl?: string };

function hostArgument(typed: string): string {
  try {
    return parseHost(typed);
  } catch (error) {
    // The host is no flag here, so the message must not name one.
    throw error instanceof UsageError ? new UsageError(error.code, error.message) : error;
  }
}

export function ban(typed: string, flags: BanFlags): Promise<void> {
  const host = hostArgument(typed);
  return connected(flags, { create: flags.crawl === undefined }, async ({ database }) => {
    await banHost(database, host, flags.crawl === undefined ? null : await requireCrawl(database, flags.crawl));
    say(`${host} is banned from ${flags.crawl ?? 'all crawls'}.`);
  });
}

export function unban(typed: string, flags: BanFlags): Promise<void> {
  const host = hostArgument(typed);
  return connected(flags, {}, async (services) => {
    const crawl = flags.crawl === undefined ? null : await requireCrawl(services.database, flags.crawl);
    const { bans, traps, stillBanned } = await unbanHost(services.database, host, crawl);
    say(`Lifted ${counted(bans, 'ban')} and ${counted(traps, 'trap')} of ${host}.`);
    if (stillBanned) say('It is still banned from all crawls; `unban` without --crawl lifts that.');
    else if (crawl) await sayIfUnattended(flags, services, crawl);
  });
}
