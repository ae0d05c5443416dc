import fs from 'node:fs';
import {
  crawlReport,
  explainResult,
  hasEnded,
  isOver,
  reachedNothing,
  type Context,
  type Crawl,
  type CrawlReport,
  type CrawlStatus,
} from '@crawlfleet/client';
import { flagOf, formatDuration, isTrouble, type Settings } from '@crawlfleet/model';
import { DELIBERATE_BLOCKS } from '@crawlfleet/rules';
import type { BrowserOption } from '../browser.ts';
import { runCrawl, runningHere } from '../run.ts';
import { commandFor, goOnWords, withCrawl, type GlobalFlags } from './connection.ts';
import { settingsOf, type SettingFlags } from './options.ts';
import { withProgress } from './progress.ts';
import { stopSignal } from './signals.ts';
import { factLines, stateOf } from './summary.ts';
import { say, warn } from './terminal.ts';
import { optimizeLess } from './v8-flags.ts';

export type RunFlags = GlobalFlags & BrowserOption & { detach?: boolean };

/** What a command that runs its crawl here, unless it is detached, must connect to. */
export function rolesOf({ detach }: RunFlags): { roles: 'none' | 'all' } {
  return { roles: detach ? 'none' : 'all' };
}

/** For a command that changes a stored crawl by its flags, and then runs it. */
export async function withCrawlToRun(
  flags: RunFlags & SettingFlags,
  name: string,
  work: (context: Context, crawl: Crawl, settings: Partial<Settings>) => Promise<void>,
): Promise<void> {
  const settings = await settingsOf(flags);
  await withCrawl(flags, name, (context, crawl) => work(runningHere(context, flags), crawl, settings), rolesOf(flags));
}

export function warnOfNewPlugin(crawl: Crawl, { plugin }: Partial<Settings>): void {
  if (plugin === undefined || plugin === crawl.settings.plugin) return;
  warn(
    `The plug-in of ${crawl.name} changes from ${crawl.settings.plugin ?? 'none'} to ${plugin ?? 'none'}. Pages that were read before keep their records until a \`reparse\`.`,
  );
}

export async function runUnlessDetached(flags: RunFlags, context: Context, crawl: Crawl): Promise<void> {
  if (crawl.settings.fullText) optimizeLess();
  if (!flags.detach) return runInForeground(flags, context, crawl);
  say(
    `Submitted ${crawl.name}. It runs where a fleet or \`serve\` does; to follow it:`,
    `  ${commandFor(flags, 'status', crawl.name, '--watch')}`,
  );
}

/** Runs the crawl until it is over or the user stops it, and sums up. */
async function runInForeground(flags: RunFlags, context: Context, started: Crawl): Promise<void> {
  const start = performance.now();
  const stop = stopSignal();
  context.log.info({ crawl: started.name }, `Crawling as ${started.name}.`);
  const crawl = await withProgress(context, (hooks) =>
    runCrawl(context, started, { ...hooks, signal: stop, browser: flags.browser }),
  );
  const status = await crawlReport(context, crawl);
  const took = formatDuration(performance.now() - start);
  const details = [...factLines(status), ...(hasEnded(crawl) ? await explainResult(context, crawl, status) : [])];
  say(
    `${crawl.name} ${crawl.state === 'running' ? 'stopped' : stateOf(crawl)} after ${took}.`,
    ...details.map((line) => `  ${line}`),
    'Next:',
    ...nextCommands(status).map((words) => `  ${commandFor(flags, ...words)}`),
  );
  for (const warning of status.warnings) warn(`Warning: ${warning}`);
  if (!isOver(crawl)) process.exitCode = stop.aborted ? Number(stop.reason) : 1;
  else if (crawl.state === 'paused' || reachedNothing(status)) process.exitCode = 1;
  else exitIfNothingFetched(status);
}

export function exitIfNothingFetched({ state, counts, absentSitemaps }: CrawlStatus): void {
  const wasTurnedAway = counts.failed + counts.blocked > 0 || counts.redirected + counts.queued === 0;
  if (state !== 'finished' || counts.done + counts.skipped > absentSitemaps || !wasTurnedAway) return;
  warn('crawlfleet: No seed could be fetched or was allowed.');
  process.exitCode = 1;
}

function nextCommands({
  name,
  state,
  reason,
  counts,
  errors,
  changes,
  plugin,
  settings,
  webhook,
}: CrawlReport): string[][] {
  const goOn = goOnWords(name, plugin);
  const hasFailures = changes.unreachable > 0 || Object.keys(errors).some((code) => !DELIBERATE_BLOCKS.includes(code));
  const lift = reason === null || isTrouble(reason) ? [] : [flagOf(reason), 'none'];
  const cookies = settings['cookieFile'] ? ['--cookie-file', 'FILE'] : ['--cookie', 'NAME=VALUE'];
  const fields = [settings['loginField']].flat().map((field) => String(field).replace(/\*+$/, 'VALUE'));
  const signIn = settings['login'] ? fields.flatMap((field) => ['--login-field', field]) : cookies;
  return [
    ...(state === 'running' || state === 'paused' || reason
      ? [[...goOn, ...(reason === 'signedOut' ? signIn : lift)]]
      : []),
    ...(hasFailures ? [['report', name, 'broken']] : []),
    ...(counts.done > 0 ? [['search', 'WORD', '--crawl', name]] : []),
    ['export', name, '--format', 'csv', '--output', unusedCsvName(name)],
    ...(counts.failed + changes.unreachable > 0 || errors['robots_unreachable'] ? [['retry', name]] : []),
    ...(webhook?.stopped || webhook?.nextAttemptAt ? [['redeliver', name]] : []),
    ['serve'],
  ];
}

/** A crawl is often named after its file of seeds, which a suggested export must not overwrite. */
function unusedCsvName(name: string): string {
  let file = `${name}.csv`;
  for (let number = 2; fs.existsSync(file); number++) file = `${name}-${number}.csv`;
  return file;
}
