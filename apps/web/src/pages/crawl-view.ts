import { EXPORT_FORMATS, flagOf, formatDuration, formatSize } from '@crawlfleet/model';
import type { CrawlReport, HostStatus } from '@crawlfleet/client';
import { readableHost } from '@crawlfleet/url';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import {
  action,
  ACTIONS_HEADING,
  bars,
  card,
  cells,
  crawlPath,
  facts,
  figures,
  muted,
  options,
  progressBar,
  withInlineCode,
  stateBadge,
  table,
} from './parts.ts';
import { whyForm } from './why-view.ts';

const MAX_BARS = 12;

const largest = (counts: Record<string, number>): [string, number][] =>
  Object.entries(counts).sort(([, one], [, other]) => other - one);

function overview(report: CrawlReport): Html {
  const { name, state, counts, rate, secondsLeft } = report;
  const isOver = state === 'finished' || state === 'cancelled';
  const actions = [
    state === 'running' && action(name, 'pause', 'Pause'),
    state === 'paused' && action(name, 'resume', 'Resume'),
    state !== 'cancelled' && counts.failed + counts.blocked > 0 && action(name, 'retry', 'Retry failures'),
    isOver
      ? action(name, 'recrawl', 'Recrawl')
      : action(name, 'cancel', 'Cancel', {}, `End ${name}? Its results are kept.`),
    isOver && action(name, 'delete', 'Delete', {}, `Delete ${name}, with all its rows and stored bytes?`),
  ];
  const pluginFailures: [string, number][] = report.plugin === null ? [] : [['Plug-in errors', report.dataErrors]];
  const optional: [string, number][] = [
    ['Assets', report.assets.done],
    ['Failed assets', report.assets.failed],
    ['External links', Object.values(report.externals).reduce((total, count) => total + count)],
    ['Rendered', report.rendered],
    ['To render', report.awaitingRender],
    ['Failed to render', report.renderFailures],
  ];
  const pace: [string, Content][] = [
    ['Pages/s', rate.toFixed(1)],
    ['Time left', secondsLeft === null ? '–' : formatDuration(Math.max(secondsLeft, 1) * 1000)],
  ];
  return html`<div class="heading">
      <h1>${name}</h1>
      ${stateBadge(report)}
      <div class="row">${actions}</div>
    </div>
    <section class="card">
      ${figures([['Done', counts.done], ['Queued', report.round > 0 ? report.pending : counts.queued], ['Failed', counts.failed], ...pluginFailures, ...optional.filter(([, count]) => count > 0), ['Hosts', report.hosts], ['Stored', formatSize(report.storedBytes)], ...(state === 'running' ? pace : [])])}
      ${progressBar(report)} ${state === 'running' && muted(withInlineCode(report.fleet.bottleneck.sentence))}
    </section>`;
}

function charts({ name }: CrawlReport): Html {
  const chart = (title: string, series: Record<string, string>): Html =>
    card(
      title,
      html`<div class="chart" role="img" aria-label="${title} over time" data-series="${JSON.stringify(series)}">
        The chart appears once the crawl has run for a few seconds. It needs JavaScript.
      </div>`,
    );
  return html`<div class="columns" data-history="/api${crawlPath(name, '/history')}">
    ${chart('Pages a second', { rate: 'Pages/s' })} ${chart('Backlog', { pending: 'Queued', backlog: 'To parse' })}
  </div>`;
}

function breakdowns({ name, counts, depths, charsets, errors, leftOut, changes, round }: CrawlReport): Html {
  const levels = Object.entries(depths).map(([depth, count]): [number, number] => [Number(depth), count]);
  const deeper = levels.filter(([depth]) => depth >= MAX_BARS).reduce((sum, [, count]) => sum + count, 0);
  const byDepth: [Content, number][] = levels.filter(([depth]) => depth < MAX_BARS);
  if (deeper > 0) byDepth.push([`${MAX_BARS}+`, deeper]);
  const causes = largest(errors).map(([code, count]): [Content, number] => [
    html`<a href="${crawlPath(name, '/failures', { code })}">${code}</a>`,
    count,
  ]);
  return html`<div class="columns">
      ${card('Outcomes', bars(Object.entries(counts), 'No URL yet.'))} ${card('Depths', bars(byDepth, 'No URL yet.'))}
      ${card('Charsets', bars(largest(charsets).slice(0, MAX_BARS), 'No page has been read yet.'))}
    </div>
    <div class="columns">
      ${card('Failures by cause', bars(causes, 'Nothing has failed or been blocked.'))}
      ${card('Links left out', bars(largest(leftOut), 'No rule has left a link out.'))}
      ${round > 0 && card('Last recrawl', bars(Object.entries(changes), 'No page has been visited again yet.'))}
    </div>`;
}

function hostActivity({ banned, setAside, heldBy, leased, waitMs, queued }: HostStatus): string {
  if (banned) return 'banned';
  if (setAside) return `circuit breaker open (${setAside})`;
  if (heldBy) return `at ${flagOf(heldBy)}`;
  if (leased) return 'being fetched';
  if (queued === 0) return 'done';
  return waitMs ? `next in ${formatDuration(waitMs)}` : 'waiting';
}

function hostsCard({ name, traps, setAside, warnings, hosts: total }: CrawlReport, hosts: HostStatus[]): Html {
  const rows = hosts.map((each) => {
    const { host, queued, pages, delayMs, slowdownMs, banned } = each;
    const toggle = banned
      ? action(name, 'unban', 'Unban', { host })
      : action(name, 'ban', 'Ban', { host }, `Send ${host} no more requests in this crawl?`);
    const times = [delayMs === null ? '–' : formatDuration(delayMs), slowdownMs ? formatDuration(slowdownMs) : '–'];
    return html`<tr id="host-${host}">
      ${cells(readableHost(host), queued, pages, ...times, hostActivity(each), toggle)}
    </tr>`;
  });
  const trapRows = traps.map(
    ({ host, pattern, pages }) =>
      html`<tr>
        <td class="wraps">${pattern}</td>
        ${cells(pages, action(name, 'unban', 'Lift', { host }))}
      </tr>`,
  );
  return html`${traps.length > 0 && card('Traps', muted('These patterns kept giving near-identical pages, so URLs that only such pages link to are blocked.'), table('Traps', ['Pattern', 'Pages seen', ACTIONS_HEADING], trapRows))}
  ${warnings.map((warning) => card('Warning', html`<p>${withInlineCode(warning)}</p>`))}
  ${setAside.length > 0 && card('Open circuit breakers', facts(setAside.map((each) => [each.origin, each.sentence])))}
  ${card('Hosts', table('Hosts', ['Host', 'Queued', 'Pages', 'Delay', 'Back-off', 'Now', ACTIONS_HEADING], rows), total > hosts.length && muted('These are among the longest queues. For any other host, look up one of its URLs below.'))}`;
}

function tools({ name, settings }: CrawlReport): Html {
  const formats = Object.entries(EXPORT_FORMATS).map(([format, { label }]): [string, string] => [format, label]);
  const given = Object.entries(settings).map(([key, value]): [string, Content] => [
    flagOf(key),
    [value].flat().join(', ') || null,
  ]);
  return html`<div class="columns">
      ${card('Why is a page missing?', whyForm(name))}
      ${card(
        'Add seeds',
        html`<form class="row" method="post" action="${crawlPath(name, '/seeds')}">
          <label class="grows">One URL a line <textarea name="seeds" rows="1" required></textarea></label
          ><button>Add</button>
        </form>`,
      )}
      ${card(
        'Export',
        html`<form class="row" action="/api${crawlPath(name, '/export')}">
          <label class="grows"
            >Format
            <select name="format">
              ${options(formats, 'csv')}
            </select></label
          ><button>Download</button>
        </form>`,
      )}
    </div>
    <details class="card">
      <summary>Settings</summary>
      ${facts(given)}
    </details>`;
}

export function crawlView(report: CrawlReport, hosts: HostStatus[], notice: string | undefined): View {
  const body = html`${notice && html`<p class="notice" role="status">${notice}</p>`}
    <div id="overview" class="stack" data-live>${overview(report)}</div>
    ${charts(report)}
    <div id="details" class="stack" data-live>${breakdowns(report)} ${hostsCard(report, hosts)}</div>
    ${tools(report)}`;
  return { title: report.name, section: '/', body };
}
