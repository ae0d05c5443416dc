import { formatDuration, ROLES } from '@crawlfleet/model';
import { Wakeup, type Services } from '@crawlfleet/runtime';
import { crawlById, crawlStatus, deletedError, obstaclesOf, type Crawl, type CrawlStatus } from '@crawlfleet/store';
import { commandFor, type ConnectionOptions } from './connection.ts';
import { followCrawl, hasEnded } from './progress.ts';
import { whileRunning } from '../roles.ts';
import { stopSignal } from './signals.ts';
import { explanationLines, factLines, stateOf } from './summary.ts';
import { say, warn } from './terminal.ts';

const isOver = (crawl: Crawl): boolean => hasEnded(crawl) || crawl.reason === 'maxStorage';

export async function reloaded({ database }: Services, crawl: Crawl): Promise<Crawl> {
  const now = await crawlById(database, crawl.id);
  if (now) return now;
  throw deletedError(crawl);
}

export function sayDetached(connection: ConnectionOptions, { name }: Crawl): void {
  say(
    `Submitted ${name}. It runs where a fleet or \`serve\` does; to follow it:`,
    `  ${commandFor(connection, 'status', name, '--watch')}`,
  );
}

/** Runs the three roles until the crawl is over or the user stops it, and sums up. */
export async function runInForeground(
  connection: ConnectionOptions,
  services: Services,
  started: Crawl,
): Promise<void> {
  const start = performance.now();
  const stop = stopSignal();
  const wakeup = new Wakeup();
  const { concurrency, keepBytes } = (await reloaded(services, started)).settings;
  const options = { crawlId: started.id, concurrency: concurrency ?? undefined, onEnd: wakeup.notify };
  services.log.info({ crawl: started.name }, `Crawling as ${started.name}.`);
  await whileRunning(ROLES, services, options, stop, (over) => followCrawl(services, started, isOver, over, wakeup));
  if (keepBytes !== null) await (await import('@crawlfleet/scheduler')).dropExpiredBytes(services, started.id);

  const crawl = await reloaded(services, started);
  const { database } = services;
  const status = { ...(await crawlStatus(database, crawl)), ...(await obstaclesOf(database, crawl.id)) };
  const took = formatDuration(performance.now() - start);
  const details = [...factLines(status), ...(hasEnded(crawl) ? await explanationLines(database, crawl, status) : [])];
  say(
    `${crawl.name} ${crawl.state === 'running' ? 'stopped' : stateOf(crawl)} after ${took}.`,
    ...details.map((line) => `  ${line}`),
    'Next:',
    ...nextCommands(status).map((words) => `  ${commandFor(connection, ...words)}`),
  );
  if (!isOver(crawl)) process.exitCode = stop.aborted ? Number(stop.reason) : 1;
  else if (crawl.state === 'paused') process.exitCode = 1;
  else exitIfNothingFetched(status);
}

export function exitIfNothingFetched({ state, counts }: CrawlStatus): void {
  const wasTurnedAway = counts.failed + counts.blocked > 0 || counts.redirected + counts.queued === 0;
  if (state !== 'finished' || counts.done + counts.skipped > 0 || !wasTurnedAway) return;
  warn('crawlfleet: No seed could be fetched or was allowed.');
  process.exitCode = 1;
}

function nextCommands({ name, state, reason, counts, errors }: CrawlStatus): string[][] {
  const goOn = ['crawl', '--name', name];
  const lift = reason === null ? [] : [stateOf({ state, reason }).replace(/^.* /, ''), 'none'];
  return [
    ...(state === 'running' || state === 'paused' || reason ? [[...goOn, ...lift]] : []),
    ...(counts.done > 0 ? [['search', 'WORD', '--crawl', name]] : []),
    ['export', name, '--format', 'csv', '--output', `${name}.csv`],
    ...(counts.failed > 0 || errors['robots_unreachable'] ? [['retry', name]] : []),
    ['serve'],
  ];
}
