import { HOST_STATES, type Ban, type CrawlStatus, type HostStatus, type ListPage } from '@crawlfleet/client';
import { counted, URL_STATES, type Row } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { bansTable, crawlHeading, HOST_STATE_LABELS, hostsTable, pagesTable, textFilter } from './list-parts.ts';
import { paged } from './paging.ts';
import { action, crawlPath, listPath, muted, select, stateBadge, withInlineCode, type Choice } from './parts.ts';

type Filters = Partial<Record<'state' | 'host' | 'code' | 'contains' | 'order' | 'crawl' | 'after', string>>;

/** A filter that came in the address is shown, also if it is not among the choices. */
function choice(label: string, name: string, choices: Choice[], chosen = ''): Html {
  const isListed = chosen === '' || choices.some((each) => [each].flat()[0] === chosen);
  return select(label, name, isListed ? choices : [...choices, chosen], chosen);
}

/** `content` is a message if the filters were refused. */
function filtered(path: string, fields: Html[], content: Html | string): Html {
  const shown: Content =
    typeof content === 'string' ? html`<p class="notice bad" role="alert">${withInlineCode(content)}</p>` : content;
  return html`<section class="card">
    <form class="row" action="${path}">${fields}<button class="primary">Filter</button></form>
    ${shown}
  </section>`;
}

export function pagesView(status: CrawlStatus, query: Filters, page: ListPage<Row, number> | string): View {
  const { name, errors, state } = status;
  const { code, host, contains } = query;
  const path = crawlPath(name, '/pages');
  const fields = [
    textFilter('URL contains', 'contains', contains),
    textFilter('Host', 'host', host),
    choice('State', 'state', [['', 'Any'], ...URL_STATES, ['failed,blocked', 'failed or blocked']], query.state),
    choice('Error', 'code', [['', 'Any'], ...Object.keys(errors).sort()], code),
  ];
  // A retry takes only a code, so with other filters it would queue more than is listed.
  const retry =
    !!code &&
    code in errors &&
    !host &&
    !contains &&
    !query.state &&
    state !== 'cancelled' &&
    action(name, 'retry', 'Retry all of these', { code });
  const list =
    typeof page === 'string'
      ? page
      : paged({ path, query, page, noun: 'URL', whenEmpty: 'No URL matches.' }, pagesTable(name, page.results));
  const body = html`${crawlHeading(name, 'Pages', stateBadge(status), html`<div>${retry}</div>`)}
  ${filtered(path, fields, list)}`;
  return { title: `Pages of ${name}`, section: '/', body };
}

export function hostsView(status: CrawlStatus, query: Filters, page: ListPage<HostStatus, string> | string): View {
  const { name, hosts } = status;
  const path = crawlPath(name, '/hosts');
  const total = query.contains || query.state ? null : hosts;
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
      ],
      query.order,
    ),
  ];
  const list =
    typeof page === 'string'
      ? page
      : paged(
          { path, query, page: { ...page, total }, noun: 'host', whenEmpty: 'No host matches.' },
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
