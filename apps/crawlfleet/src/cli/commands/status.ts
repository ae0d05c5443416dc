import { formatCount, formatDuration, UsageError } from '@crawlfleet/model';
import { crawlReport, crawlStatus, fleetStatus, listCrawls, type FleetStatus } from '@crawlfleet/store';
import { reloaded } from '../foreground.ts';
import { commandFor, connected, withCrawl, type ConnectionOptions } from '../connection.ts';
import { followCrawl, hasEnded, progressLine } from '../progress.ts';
import { factLines, stateOf } from '../summary.ts';
import { say, sayJson, table } from '../terminal.ts';

type Flags = ConnectionOptions & { watch?: boolean; json?: boolean };

export function status(name: string | undefined, flags: Flags): Promise<void> {
  if (name === undefined) return statusOfAll(flags);
  return withCrawl(flags, name, async (services, crawl) => {
    if (flags.watch) await followCrawl(services, crawl, hasEnded);
    const report = await crawlReport(services.database, flags.watch ? await reloaded(services, crawl) : crawl);
    if (flags.json) return sayJson(report);
    say(`${name}: ${report.state === 'running' ? `running; ${progressLine(report)}` : stateOf(report)}`);
    say(...factLines(report).map((line) => `  ${line}`));
    if (report.state === 'running') say(...fleetLines(report.fleet));
  });
}

function statusOfAll(flags: Flags): Promise<void> {
  if (flags.watch) throw new UsageError('no_name', 'Name the crawl to follow.', 'watch');
  return connected(flags, {}, async ({ database }) => {
    const crawls = await Promise.all((await listCrawls(database)).map((crawl) => crawlStatus(database, crawl)));
    const fleet = await fleetStatus(database);
    if (flags.json) return sayJson({ crawls, fleet });
    const rows = crawls.map(({ name, counts, rate, ...crawl }) => {
      return [name, stateOf(crawl), ...[counts.done, counts.queued, counts.failed, rate].map(formatCount)];
    });
    if (rows.length === 0) say('There is no crawl yet. To start one:', `  ${commandFor(flags, 'crawl', 'URL')}`);
    else say(...table([['NAME', 'STATE', 'DONE', 'QUEUED', 'FAILED', 'PAGES/S'], ...rows]));
    say(...fleetLines(fleet));
  });
}

function fleetLines({ workers, bottleneck }: FleetStatus): string[] {
  const rows = workers.map(({ role, machine, pid, rate, busy, alive, seenAt }) => {
    const silence = `silent for ${formatDuration(Date.now() - Date.parse(seenAt))}`;
    const load = role === 'scheduler' ? '' : `${formatCount(rate)} pages/s, ${Math.round(100 * busy)}% busy`;
    return [role, `${machine}:${pid}`, alive ? load : silence];
  });
  return [
    ...(rows.length > 0 ? ['Workers:', ...table(rows, '  ')] : []),
    ...(bottleneck.kind === 'idle' ? [] : [bottleneck.sentence]),
  ];
}
