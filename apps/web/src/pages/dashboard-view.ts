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
  options,
  progressBar,
  withInlineCode,
  stateBadge,
  table,
} from './parts.ts';

export interface StartForm {
  values: Record<string, string | undefined>;
  error?: string;
}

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

function startForm({ values, error }: StartForm): Html {
  const scopes: [string, string][] = [
    ['host', "The seeds' hosts"],
    ['prefix', "The seeds' folders"],
    ['domain', "The seeds' domains"],
    ['all', 'Anywhere'],
  ];
  return html`<form class="card" method="post" action="/crawls">
    <h2>Start a crawl</h2>
    ${error && html`<p class="notice bad" role="alert">${withInlineCode(error)}</p>`}
    <label
      >Seeds, one URL a line
      <textarea name="seeds" rows="2" placeholder="https://example.org" required>${values['seeds']}</textarea>
    </label>
    <div class="row">
      <label>Name <input name="name" value="${values['name']}" placeholder="From the seeds" maxlength="100" /></label>
      <label
        >Follow links to
        <select name="scope">
          ${options(scopes, values['scope'])}
        </select></label
      >
      <label
        >Maximum pages
        <input name="maxPages" value="${values['maxPages']}" type="number" min="1" placeholder="No limit"
      /></label>
      <label
        >Maximum depth
        <input name="maxDepth" value="${values['maxDepth']}" type="number" min="0" placeholder="No limit"
      /></label>
      <label>Delay <input name="delay" value="${values['delay']}" placeholder="auto, or 250ms" /></label>
      <button class="primary">Start</button>
    </div>
  </form>`;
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
  // No live updates after a refused form: this page answered a POST, so its URL cannot be polled.
  const live = form.error === undefined && html`data-live`;
  const body = html`<h1>Dashboard</h1>
    <div id="crawls" ${live}>${card('Crawls', list)}</div>
    ${startForm(form)}
    <div id="fleet" ${live}>${fleetCard(fleet, jobs)}</div>`;
  return { title: 'Dashboard', section: '/', body };
}
