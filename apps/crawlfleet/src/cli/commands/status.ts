import {
  crawlReport,
  deletionWarnings,
  hasEnded,
  overview,
  reloadCrawl,
  waitFor,
  type FleetStatus,
} from '@crawlfleet/client';
import { formatCount, formatDuration, UsageError } from '@crawlfleet/model';
import { commandFor, connected, withCrawl, type GlobalFlags } from '../connection.ts';
import { progressLine, withProgress } from '../progress.ts';
import { factLines, stateOf } from '../summary.ts';
import { say, sayJson, table, warn } from '../terminal.ts';

type Flags = GlobalFlags & { watch?: boolean; json?: boolean };

export function status(name: string | undefined, flags: Flags): Promise<void> {
  if (name === undefined) return statusOfAll(flags);
  return withCrawl(flags, name, async (context, crawl) => {
    if (flags.watch) await withProgress(context, (hooks) => waitFor(context, crawl, hasEnded, hooks));
    const report = await crawlReport(context, flags.watch ? await reloadCrawl(context, crawl) : crawl);
    if (flags.json) return sayJson(report);
    say(`${name}: ${report.state === 'running' ? `running; ${progressLine(report)}` : stateOf(report)}`);
    say(...factLines(report).map((line) => `  ${line}`));
    for (const warning of report.warnings) say(`  Warning: ${warning}`);
    if (report.state === 'running') say(...fleetLines(report.fleet));
  });
}

function statusOfAll(flags: Flags): Promise<void> {
  if (flags.watch) throw new UsageError('no_name', 'Name the crawl to follow.', 'watch');
  return connected(flags, {}, async (context) => {
    const { crawls, fleet } = await overview(context);
    for (const warning of await deletionWarnings(context)) warn(warning);
    if (flags.json) return sayJson({ crawls, fleet });
    const rows = crawls.map(({ name, counts, rate, ...crawl }) => {
      return [
        name,
        stateOf(crawl),
        ...[counts.done, counts.queued, counts.failed, rate, counts.blocked].map(formatCount),
      ];
    });
    if (rows.length === 0) say('There is no crawl yet. To start one:', `  ${commandFor(flags, 'crawl', 'URL')}`);
    else say(...table([['NAME', 'STATE', 'DONE', 'QUEUED', 'FAILED', 'PAGES/S', 'BLOCKED'], ...rows]));
    say(...fleetLines(fleet));
  });
}

function fleetLines({ workers, bottleneck }: FleetStatus): string[] {
  const rows = workers.map(({ role, machine, pid, rate, busy, renderCapacity, alive, seenAt }) => {
    const silence = `silent for ${formatDuration(Date.now() - Date.parse(seenAt))}`;
    const load = role === 'scheduler' ? '' : `${formatCount(rate)} pages/s, ${Math.round(100 * busy)}% busy`;
    const browser = renderCapacity > 0 ? ', with a browser' : '';
    return [role, `${machine}:${pid}`, alive ? load + browser : silence];
  });
  return [
    ...(rows.length > 0 ? ['Workers:', ...table(rows, '  ')] : []),
    ...(bottleneck.kind === 'idle' ? [] : [bottleneck.sentence]),
  ];
}
