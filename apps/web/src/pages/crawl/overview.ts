import type { CrawlReport, Flow } from '@crawlfleet/client';
import { formatDuration, formatSize } from '@crawlfleet/model';
import { DELIBERATE_BLOCKS } from '@crawlfleet/rules';
import { flowSection, healthBadge } from '../flow-section.ts';
import { html, type Content, type Html } from '../html.ts';
import { action, crawlPath, figures, progressBar } from '../parts.ts';
import { countFigures } from './counts.ts';

/** A retry leaves alone what a site or the user blocked on purpose. */
function hasRetryable({ errors, changes, renderFailures }: CrawlReport): boolean {
  return (
    Object.keys(errors).some((code) => !DELIBERATE_BLOCKS.includes(code)) || changes.unreachable + renderFailures > 0
  );
}

export function overview(report: CrawlReport, flow: Flow | undefined): Html {
  const { name, state, rate, secondsLeft } = report;
  const isOver = state === 'finished' || state === 'cancelled';
  const actions = [
    state === 'running' && action(name, 'pause', 'Pause'),
    (state === 'paused' || report.reason === 'siteAway') && action(name, 'resume', 'Resume'),
    state !== 'cancelled' && hasRetryable(report) && action(name, 'retry', 'Retry failures'),
    isOver
      ? action(name, 'recrawl', 'Recrawl')
      : action(name, 'cancel', 'Cancel', {}, `End ${name}? Its results are kept.`),
    isOver && action(name, 'delete', 'Delete', {}, `Delete ${name}, with all its rows and stored bytes?`),
  ];
  const pace: [string, Content][] = [
    ['Pages/s', rate.toFixed(1)],
    ['Time left', secondsLeft === null ? '–' : formatDuration(Math.max(secondsLeft, 1) * 1000)],
  ];
  return html`<div class="heading">
      <h1>${name}</h1>
      ${healthBadge(report, flow?.bottleneck)}
      <div class="row">
        ${actions}<a class="button" href="${crawlPath(name, '/pages')}">Pages</a
        ><a class="button" href="${crawlPath(name, '/hosts')}">Hosts</a
        ><a class="button" href="${crawlPath(name, '/settings')}">Settings</a>
      </div>
    </div>
    <section class="card">
      ${figures([...countFigures(report), ['Stored', formatSize(report.storedBytes)], ...(state === 'running' ? pace : [])])}
      ${progressBar(report)}
    </section>
    ${flow && flowSection(flow)}`;
}
