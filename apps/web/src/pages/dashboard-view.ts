import { counted, formatCount, formatDuration } from '@crawlfleet/model';
import type { Bottleneck, CrawlStatus, FleetStatus, Flow, Overview } from '@crawlfleet/client';
import { flowSection, healthBadge } from './flow-section.ts';
import { html, type Html } from './html.ts';
import type { View } from './layout.ts';
import { stateAttribute } from './notices.ts';
import { inState, pagesLink } from './pages-view.ts';
import { action, ACTIONS_HEADING, card, cells, crawlPath, muted, progressBar, table } from './parts.ts';
import { startForm, type StartForm } from './start-form.ts';

export interface DashboardFacts extends Overview {
  flow: Flow;
  /** Of each running crawl, by its name. */
  bottlenecks: Map<string, Bottleneck>;
  /** Null while Redis is away. */
  jobs: number | null;
}

const NO_REDIS = html`<p class="alarm" role="alert">The queues cannot be read. Check that Redis is running.</p>`;

function crawlRow(crawl: CrawlStatus, bottleneck: Bottleneck | undefined): Html {
  const { name, state, counts, rate } = crawl;
  const toggle =
    (state === 'running' && action(name, 'pause', 'Pause', { back: 'dashboard' })) ||
    (state === 'paused' && action(name, 'resume', 'Resume', { back: 'dashboard' }));
  const link = html`<a href="${crawlPath(name)}">${name}</a>`;
  const figures = (['done', 'queued', 'failed', 'blocked'] as const).map((each) =>
    pagesLink(name, formatCount(counts[each]), inState(each)),
  );
  return html`<tr id="crawl-${name}" ${stateAttribute(crawl)}>
    ${cells(link, healthBadge(crawl, bottleneck), progressBar(crawl), ...figures, state === 'running' && rate.toFixed(1), toggle)}
  </tr>`;
}

function fleetCard({ workers, bottleneck }: FleetStatus, jobs: number | null): Html {
  const rows = workers.map(({ id, role, machine, pid, rate, busy, renderCapacity, alive, seenAt }) => {
    const ago = `${formatDuration(Math.max(Math.round((Date.now() - Date.parse(seenAt)) / 1000), 1) * 1000)} ago`;
    const seen = alive ? ago : html`<span class="badge failed">${ago}, not responding</span>`;
    return html`<tr id="worker-${id}">
      ${cells(renderCapacity > 0 ? `${role} with a browser` : role, `${machine}:${pid}`, role !== 'scheduler' && rate.toFixed(1), `${Math.round(100 * busy)}%`, seen)}
    </tr>`;
  });
  const ratio = bottleneck.fetchersPerParser;
  return card(
    'Fleet',
    html`<p>
      ${jobs !== null && `The queues hold ${counted(jobs, 'job')}.`}
      ${ratio !== null && `The measured times call for fetchers and parsers in the ratio ${ratio} to 1.`}
    </p>`,
    rows.length > 0 && table('Workers', ['Role', 'Machine', 'Pages/s', 'Busy', 'Last seen'], rows),
  );
}

export function dashboardView({ crawls, fleet, flow, bottlenecks, jobs }: DashboardFacts, form: StartForm): View {
  const headings = ['Name', 'State', 'Progress', 'Done', 'Queued', 'Failed', 'Blocked', 'Pages/s', ACTIONS_HEADING];
  const list =
    crawls.length > 0
      ? table(
          'Crawls',
          headings,
          crawls.map((crawl) => crawlRow(crawl, bottlenecks.get(crawl.name))),
        )
      : muted('There is no crawl yet. Give a URL below to start one.');
  const body = html`<h1>Dashboard</h1>
    <div id="flow" class="stack" data-live>${jobs === null && NO_REDIS} ${flowSection(flow)}</div>
    <div id="crawls" data-live>${card('Crawls', list)}</div>
    ${startForm(form)}
    <div id="fleet" data-live>${fleetCard(fleet, jobs)}</div>`;
  return { title: 'Dashboard', section: '/', body };
}
