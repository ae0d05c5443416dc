import type { Ban, HostState, HostStatus } from '@crawlfleet/client';
import { flagOf, formatCount, formatDuration, type Row } from '@crawlfleet/model';
import { legacyCharsetOf, readableHost } from '@crawlfleet/url';
import { html, type Content, type Html } from './html.ts';
import {
  ACTIONS_HEADING,
  card,
  cells,
  crawlPath,
  listPath,
  muted,
  postButton,
  select,
  table,
  time,
  whyLink,
  withInlineCode,
  type Choice,
} from './parts.ts';

export const HOST_STATE_LABELS: Record<HostState, string> = {
  fetching: 'being fetched',
  waiting: 'waiting',
  paused: 'paused',
  stopped: 'crawl has ended',
  held: 'at a page limit',
  breaker: 'circuit breaker open',
  closed: 'closed by Retry-After',
  banned: 'banned',
  empty: 'nothing queued',
};

export function hostBadge({ state, setAside, heldBy, waitMs }: HostStatus): Html {
  const label =
    (state === 'breaker' && setAside === 'site_away' && 'site is away') ||
    (state === 'breaker' && setAside === 'signed_out' && 'signed out') ||
    (state === 'breaker' && `${HOST_STATE_LABELS.breaker} (${setAside})`) ||
    (state === 'held' && heldBy && `at ${flagOf(heldBy)}`) ||
    (state === 'waiting' && waitMs && `next in ${formatDuration(waitMs)}`) ||
    HOST_STATE_LABELS[state];
  return html`<span class="badge host ${state}">${label}</span>`;
}

export const hostPath = (crawl: string, host: string): string => crawlPath(crawl, `/hosts/${encodeURIComponent(host)}`);

export const duration = (ms: number | null): string => (ms === null ? '–' : formatDuration(Math.round(ms)));

/** `path` is a route of the API that takes a `format`. */
export function downloadLinks(crawl: string, path: string, query: Record<string, string | undefined> = {}): Html {
  const link = (label: string, format: string): Html =>
    html`<a class="button" href="/api${crawlPath(crawl, path, { ...query, format })}">Download ${label}</a>`;
  return html`<div class="row">${link('CSV', 'csv')} ${link('JSON Lines', 'jsonl')}</div>`;
}

export const errorsPath = (crawl: string, host: string): string => crawlPath(crawl, '/pages', { host, only: 'error' });

export function errorsLink(crawl: string, { host, errorCount }: HostStatus): Content {
  return errorCount > 0 ? html`<a href="${errorsPath(crawl, host)}">${formatCount(errorCount)}</a>` : errorCount;
}

export function crawlHeading(crawl: string, title: string, ...rest: Content[]): Html {
  return html`<div class="heading">
    <h1><a href="${crawlPath(crawl)}">${crawl}</a> / ${title}</h1>
    ${rest}
  </div>`;
}

export function textFilter(label: string, name: string, value: string | undefined): Html {
  return html`<label>${label} <input name="${name}" value="${value}" maxlength="300" /></label>`;
}

/** A filter that came in the address is shown, also if it is not among the choices. */
export function choice(label: string, name: string, choices: Choice[], chosen = ''): Html {
  const isListed = chosen === '' || choices.some((each) => [each].flat()[0] === chosen);
  return select(label, name, isListed ? choices : [...choices, chosen], chosen);
}

/** `content` is a message if the filters were refused. */
export function filtered(path: string, fields: Content[], content: Html | string): Html {
  const shown: Content =
    typeof content === 'string' ? html`<p class="notice bad" role="alert">${withInlineCode(content)}</p>` : content;
  return html`<section class="card">
    <form class="row filters" action="${path}">${fields}<button class="primary">Filter</button></form>
    ${shown}
  </section>`;
}

export function banButton(crawl: string, { host, banned }: HostStatus, back: string): Html {
  if (banned) return html`<a href="${listPath('/bans', { crawl, contains: host })}">Its ban</a>`;
  return postButton('/bans', 'Ban', { host, crawl, back }, `Send ${host} no more requests in this crawl?`);
}

export function hostsTable(crawl: string, hosts: HostStatus[], back: string): Html {
  const rows = hosts.map((each) => {
    const { host, queued, pages, responseMs, timeouts, delayMs, slowdownMs } = each;
    const speed = html`${duration(responseMs)}
    ${timeouts > 0 && html`<span class="badge failed">${formatCount(timeouts)} timed out</span>`}`;
    const link = html`<a href="${hostPath(crawl, host)}">${readableHost(host)}</a>`;
    return html`<tr id="host-${host}">
      ${cells(link, hostBadge(each), queued, pages, errorsLink(crawl, each), speed, duration(delayMs), duration(slowdownMs || null), banButton(crawl, each, back))}
    </tr>`;
  });
  return table(
    'Hosts',
    ['Host', 'Now', 'Queued', 'Pages', 'Errors', 'Response time', 'Delay', 'Back-off', ACTIONS_HEADING],
    rows,
  );
}

export function bansTable(bans: Ban[], back: string): Html {
  const rows = bans.map(({ host, crawl, bannedAt }) => {
    const from = crawl === null ? 'All crawls' : html`<a href="${crawlPath(crawl)}">${crawl}</a>`;
    const question = crawl === null ? `Let all crawls fetch ${host} again?` : undefined;
    return html`<tr id="ban-${host}/${crawl}">
      ${cells(readableHost(host), from, time(bannedAt), postButton('/bans/lift', 'Unban', { host, crawl: crawl ?? '', back }, question))}
    </tr>`;
  });
  return table('Bans', ['Host', 'Banned from', 'Since', ACTIONS_HEADING], rows);
}

export function trapsCard(
  crawl: string,
  traps: { host: string; pattern: string; pages: number }[],
  back: string,
): Content {
  const rows = traps.map(
    ({ host, pattern, pages }) =>
      html`<tr id="trap-${pattern}">
        <td class="wraps">${pattern}</td>
        ${cells(pages, postButton(crawlPath(crawl, '/traps/lift'), 'Lift', { host, pattern, back }))}
      </tr>`,
  );
  const help = 'These patterns kept giving near-identical pages, so URLs that only such pages link to are blocked.';
  return (
    rows.length > 0 && card('Traps', muted(help), table('Traps', ['Pattern', 'Pages seen', ACTIONS_HEADING], rows))
  );
}

/** A row stays `done` when a later visit fails, and its status is then that of the earlier one. */
function outcomeCells({ state, status, error, change }: Row): Content {
  if (state === 'done' && error)
    return cells(
      html`<span class="badge failed">revisit failed</span>`,
      html`<span class="muted">was ${status}</span>`,
    );
  const news = change && change !== 'unchanged' && html`<span class="badge">${change}</span>`;
  return cells(html`<span class="badge ${state}">${state}</span> ${news}`, status);
}

export function pagesTable(crawl: string, pages: Row[]): Html {
  const rows = pages.map((row) => {
    const { url, kind, depth, error, title, location } = row;
    return html`<tr>
      <td class="wraps">
        ${whyLink(crawl, url, legacyCharsetOf(row))} ${kind !== 'page' && html`<span class="badge">${kind}</span>`}
      </td>
      ${outcomeCells(row)} ${cells(depth)}
      <td class="wraps" dir="auto">${error ? withInlineCode(error) : (title ?? (location && `To ${location}`))}</td>
    </tr>`;
  });
  return table('Pages', ['URL', 'State', 'Status', 'Depth', 'Title or cause'], rows);
}
