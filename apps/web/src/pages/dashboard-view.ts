import { formatCount, formatDuration } from '@crawlfleet/model';
import { MAX_HOSTS_COUNTED, type CrawlStatus, type FleetStatus } from '@crawlfleet/client';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import {
  action,
  ACTIONS_HEADING,
  card,
  cells,
  crawlPath,
  figures,
  muted,
  progressBar,
  withInlineCode,
  stateBadge,
  table,
} from './parts.ts';
import { startForm, type StartForm } from './start-form.ts';

function crawlRow(crawl: CrawlStatus): Html {
  const { name, state, counts, rate } = crawl;
  const toggle =
    (state === 'running' && action(name, 'pause', 'Pause', { back: 'dashboard' })) ||
    (state === 'paused' && action(name, 'resume', 'Resume', { back: 'dashboard' }));
  const link = html`<a href="${crawlPath(name)}">${name}</a>`;
  return html`<tr id="crawl-${name}">
    ${cells(link, stateBadge(crawl), progressBar(crawl), counts.done, counts.queued, counts.failed, state === 'running' && rate.toFixed(1), toggle)}
  </tr>`;
}

function fleetCard(
  { workers, bottleneck, backlog, awaitingRender, hostsLeased, hostsReady, hostsWaiting }: FleetStatus,
  jobs: number | null,
): Html {
  const capped = (count: number): Content => (count >= MAX_HOSTS_COUNTED ? `${formatCount(count)}+` : count);
  const rows = workers.map(({ id, role, machine, pid, rate, busy, renderCapacity, alive, seenAt }) => {
    const ago = `${formatDuration(Math.max(Math.round((Date.now() - Date.parse(seenAt)) / 1000), 1) * 1000)} ago`;
    const seen = alive ? ago : html`<span class="badge failed">${ago}, not responding</span>`;
    return html`<tr id="worker-${id}">
      ${cells(renderCapacity > 0 ? `${role} with a browser` : role, `${machine}:${pid}`, role !== 'scheduler' && rate.toFixed(1), `${Math.round(100 * busy)}%`, seen)}
    </tr>`;
  });
  const toRender: [string, number][] = awaitingRender > 0 ? [['Pages to render', awaitingRender]] : [];
  const ratio = bottleneck.fetchersPerParser;
  return card(
    'Fleet',
    html`<p>
      ${withInlineCode(bottleneck.sentence)}
      ${ratio !== null && `The measured times call for fetchers and parsers in the ratio ${ratio} to 1.`}
    </p>`,
    figures([
      ['Hosts leased', hostsLeased],
      ['Hosts ready', capped(hostsReady)],
      ['Hosts waiting', capped(hostsWaiting)],
      ['Pages to parse', backlog],
      ...toRender,
      ['Jobs waiting', jobs ?? 'unknown'],
    ]),
    rows.length > 0 && table('Workers', ['Role', 'Machine', 'Pages/s', 'Busy', 'Last seen'], rows),
  );
}

/** `jobs` is null while Redis is away. */
export function dashboardView(crawls: CrawlStatus[], fleet: FleetStatus, jobs: number | null, form: StartForm): View {
  const headings = ['Name', 'State', 'Progress', 'Done', 'Queued', 'Failed', 'Pages/s', ACTIONS_HEADING];
  const list =
    crawls.length > 0
      ? table('Crawls', headings, crawls.map(crawlRow))
      : muted('There is no crawl yet. Give a URL below to start one.');
  const body = html`<h1>Dashboard</h1>
    <div id="crawls" data-live>${card('Crawls', list)}</div>
    ${startForm(form)}
    <div id="fleet" data-live>${fleetCard(fleet, jobs)}</div>`;
  return { title: 'Dashboard', section: '/', body };
}
