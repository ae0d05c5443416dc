import readline from 'node:readline/promises';
import {
  banHost,
  crawlOrAll,
  crawlToDelete,
  hasScheduler,
  operations,
  reloadCrawl,
  removeCrawl,
  unbanHost,
  type Context,
  type Crawl,
} from '@crawlfleet/client';
import { counted, CrawlfleetError, flagOf, parseHost, UsageError } from '@crawlfleet/model';
import { commandFor, connected, goOnWords, withCrawl, type GlobalFlags } from '../connection.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { say } from '../terminal.ts';

/** On a laptop, a crawl that has work moves only while some command runs it. `needs` are flags for that command. */
export async function sayIfUnattended(
  flags: GlobalFlags,
  context: Context,
  crawl: Crawl,
  needs: string[] = [],
): Promise<void> {
  const { name, state, settings } = await reloadCrawl(context, crawl);
  const goOn = `  ${commandFor(flags, ...goOnWords(name, settings.plugin), ...needs)}`;
  if (state === 'finished' && needs.length > 0) say('To go on:', goOn);
  else if (state === 'running' && !(await hasScheduler(context))) say('No worker is running. To go on:', goOn);
}

const DONE = { pause: 'paused', resume: 'resumed', cancel: 'cancelled' };

export function changeState(verb: keyof typeof DONE, name: string, flags: GlobalFlags): Promise<void> {
  return withCrawl(flags, name, async (context, crawl) => {
    await operations[verb](context, crawl);
    say(`${name} is ${DONE[verb]}.`);
    await sayIfUnattended(flags, context, crawl);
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

export function remove(name: string, flags: GlobalFlags & { yes?: boolean }): Promise<void> {
  return connected(flags, {}, async (context) => {
    const crawl = await crawlToDelete(context, name);
    if (!flags.yes && !(await confirm(`Delete ${name}, with all its rows and stored bytes?`))) {
      throw new CrawlfleetError('not_confirmed', 'Nothing was deleted.');
    }
    const left = await removeCrawl(context, crawl);
    say(`Deleted ${name}.`);
    if (left > 0) say(`Left ${counted(left, 'segment')} in the archive for the database that this one came from.`);
  });
}

export async function set(name: string, flags: GlobalFlags & SettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  if (Object.keys(settings).length === 0)
    throw new UsageError('no_settings', 'Give a setting to change, such as --delay 2s.');
  await withCrawl(flags, name, async (context, crawl) => {
    const { changed } = await operations.set(context, crawl, settings);
    say(
      changed.length > 0
        ? `Changed ${changed.map(flagOf).join(', ')} of ${name}.`
        : `${name} has these settings already.`,
    );
    await sayIfUnattended(flags, context, crawl);
  });
}

type BanFlags = GlobalFlags & { crawl?: string };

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
  return connected(flags, { create: flags.crawl === undefined }, async (context) => {
    await banHost(context, host, await crawlOrAll(context, flags.crawl));
    say(`${host} is banned from ${flags.crawl ?? 'all crawls'}.`);
  });
}

export function unban(typed: string, flags: BanFlags): Promise<void> {
  const host = hostArgument(typed);
  return connected(flags, {}, async (context) => {
    const crawl = await crawlOrAll(context, flags.crawl);
    const { bans, traps, stillBanned, warnings } = await unbanHost(context, host, crawl);
    say(`Lifted ${counted(bans, 'ban')} and ${counted(traps, 'trap')} of ${host}.`);
    for (const warning of warnings) say(warning);
    if (stillBanned) say('It is still banned from all crawls; `unban` without --crawl lifts that.');
    else if (crawl) await sayIfUnattended(flags, context, crawl);
  });
}
