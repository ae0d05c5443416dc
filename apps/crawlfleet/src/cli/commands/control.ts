import readline from 'node:readline/promises';
import { deleteSegments } from '@crawlfleet/archive';
import { counted, CrawlfleetError, flagOf, parseHost, UsageError } from '@crawlfleet/model';
import { hasEnded, type Services } from '@crawlfleet/runtime';
import {
  banHost,
  cancelCrawl,
  changeSettings,
  crawlById,
  deleteCrawl,
  listWorkers,
  pauseCrawl,
  requireCrawl,
  resumeCrawl,
  unbanHost,
  type Crawl,
} from '@crawlfleet/store';
import { settingsOf, type SettingFlags } from '../options.ts';
import { commandFor, connected, withCrawl, type ConnectionOptions } from '../connection.ts';
import { say } from '../terminal.ts';

/** On a laptop, a crawl that has work moves only while some command runs it. */
export async function sayIfUnattended(
  connection: ConnectionOptions,
  { database }: Services,
  { id, name }: Crawl,
): Promise<void> {
  const isAttended = (await listWorkers(database)).some(
    (each) => each.role === 'scheduler' && each.alive && !hasEnded(each),
  );
  if (isAttended || (await crawlById(database, id))?.state !== 'running') return;
  say('No worker is running. To go on:', `  ${commandFor(connection, 'crawl', '--name', name)}`);
}

const MOVES = { paused: pauseCrawl, resumed: resumeCrawl, cancelled: cancelCrawl };

export function move(name: string, to: keyof typeof MOVES, connection: ConnectionOptions): Promise<void> {
  return withCrawl(connection, name, async (services, crawl) => {
    await MOVES[to](services.database, crawl);
    say(`${name} is ${to}.`);
    await sayIfUnattended(connection, services, crawl);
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

export function remove(name: string, flags: ConnectionOptions & { yes?: boolean }): Promise<void> {
  return withCrawl(flags, name, async ({ database, archives }, crawl) => {
    if (!flags.yes && !(await confirm(`Delete ${name}, with all its rows and stored bytes?`))) {
      throw new CrawlfleetError('not_confirmed', 'Nothing was deleted.');
    }
    await deleteCrawl(database, crawl, (segments) => deleteSegments(archives, segments));
    say(`Deleted ${name}.`);
  });
}

export async function set(name: string, flags: ConnectionOptions & SettingFlags): Promise<void> {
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

type BanFlags = ConnectionOptions & { crawl?: string };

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
