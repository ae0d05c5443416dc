import { HOST_STATES, type Ban, type CrawlStatus, type HostStatus, type ListPage } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { html } from './html.ts';
import type { View } from './layout.ts';
import { bansTable, choice, crawlHeading, filtered, HOST_STATE_LABELS, hostsTable, textFilter } from './list-parts.ts';
import { paged } from './paging.ts';
import { crawlPath, listPath, muted, stateBadge } from './parts.ts';

type Filters = Partial<Record<'state' | 'contains' | 'order' | 'crawl' | 'after', string>>;

export function hostsView(status: CrawlStatus, query: Filters, page: ListPage<HostStatus, string> | string): View {
  const { name, hosts } = status;
  const path = crawlPath(name, '/hosts');
  // A counter has the exact number of all hosts, however many there are.
  const all = !query.contains && !query.state && { total: hosts, isTotalExact: true };
  const states = HOST_STATES.map((state): [string, string] => [state, HOST_STATE_LABELS[state]]);
  const fields = [
    textFilter('Name contains', 'contains', query.contains),
    choice('Now', 'state', [['', 'Any'], ...states], query.state),
    choice(
      'Order',
      'order',
      [
        ['name', 'By name'],
        ['queued', 'Longest queue first'],
        ['pages', 'Most pages first'],
        ['errorCount', 'Most errors first'],
        ['responseMs', 'Slowest first'],
      ],
      query.order,
    ),
  ];
  const list =
    typeof page === 'string'
      ? page
      : paged(
          { path, query, page: { ...page, ...all }, noun: 'host', whenEmpty: 'No host matches.' },
          hostsTable(name, page.results, listPath(path, query)),
        );
  const body = html`${crawlHeading(name, 'Hosts', stateBadge(status), muted(`${counted(hosts, 'host')} in all`))}
  ${filtered(path, fields, list)}`;
  return { title: `Hosts of ${name}`, section: '/', body };
}

export function bansView(
  crawls: string[],
  query: Filters,
  page: ListPage<Ban, string> | string,
  refused?: { host: string; crawl: string; message: string },
): View {
  const fields = [
    textFilter('Name contains', 'contains', query.contains),
    choice('Holds for', 'crawl', [['', 'Any crawl'], ...crawls], query.crawl),
  ];
  const whenEmpty = query.contains || query.crawl ? 'No ban matches.' : 'No host is banned.';
  const list =
    typeof page === 'string'
      ? page
      : paged(
          { path: '/bans', query, page, noun: 'ban', whenEmpty },
          bansTable(page.results, listPath('/bans', query)),
        );
  const body = html`<h1>Bans</h1>
    ${filtered('/bans', fields, list)}
    <form class="card" method="post" action="/bans">
      <h2>Ban a host</h2>
      ${refused && html`<p class="notice bad" role="alert">${refused.message}</p>`}
      <div class="row">
        <label
          >Host <input name="host" value="${refused?.host}" placeholder="example.org" maxlength="300" required
        /></label>
        ${choice('From', 'crawl', [['', 'All crawls'], ...crawls], refused?.crawl ?? query.crawl)}
        <button class="danger">Ban</button>
      </div>
    </form>`;
  return { title: 'Bans', section: '/bans', body };
}
