import type { HostDetail } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import { html, type Html } from './html.ts';
import type { View } from './layout.ts';
import {
  banButton,
  bansTable,
  crawlHeading,
  duration,
  hostBadge,
  hostPath,
  pagesTable,
  trapsCard,
} from './list-parts.ts';
import { card, cells, crawlPath, facts, figures, muted, table, time, whyLink, withInlineCode } from './parts.ts';

const MAX_ROBOTS_SHOWN = 20_000;

function pace({ queued, pages, delayMs, slowdownMs, responseMs, address, closedUntil }: HostDetail): Html {
  return card(
    'Pace',
    figures([
      ['Queued', queued],
      ['Pages', pages],
      ['Delay', duration(delayMs)],
      ['Back-off', duration(slowdownMs || null)],
      ['Response time', duration(responseMs)],
    ]),
    (address ?? closedUntil) !== null &&
      facts([
        ['Address', address],
        ['Asked for no requests until', time(closedUntil)],
      ]),
    muted('All crawls share the delay. The back-off is the part of it that a 429 or 503 asked for.'),
  );
}

function robotsOf({ origin, robots, robotsProblem, breaker }: HostDetail['origins'][number]): Html {
  const problem = breaker ? `Circuit breaker open. ${breaker.message}` : robotsProblem?.message;
  const text = robots ?? '';
  return html`<h3>${origin}</h3>
    ${problem && html`<p class="notice bad">${withInlineCode(problem)}</p>`}
    ${text === '' && muted(robots === null ? 'It has not been read.' : 'It is missing or empty, so it forbids nothing.')}
    ${text !== '' && html`<pre class="source robots" tabindex="0">${text.slice(0, MAX_ROBOTS_SHOWN)}</pre>`}
    ${text.length > MAX_ROBOTS_SHOWN && muted(`These are the first ${formatCount(MAX_ROBOTS_SHOWN)} of ${counted(text.length, 'character')}.`)}`;
}

export function hostView(crawl: string, detail: HostDetail): View {
  const { host, origins, originCount, errors, queue, queued, bans, traps } = detail;
  const here = hostPath(crawl, host);
  const pagesLink = (label: string, filter = {}): Html =>
    html`<a href="${crawlPath(crawl, '/pages', { host, ...filter })}">${label}</a>`;
  const next = queue.map(
    ({ url, attempts, lastError }) =>
      html`<tr>
        <td class="wraps">${whyLink(crawl, url)}</td>
        ${cells(attempts)}
        <td class="wraps">${lastError}</td>
      </tr>`,
  );
  const actions = html`<div class="row">
    <a class="button" href="${crawlPath(crawl, '/pages', { host })}">Its pages</a
    >${bans.length === 0 && banButton(crawl, detail, here)}
  </div>`;
  const body = html`<div id="host" class="stack" data-live>
    ${crawlHeading(crawl, readableHost(host), hostBadge(detail), actions)}
    ${bans.length > 0 && card('Bans', bansTable(bans, here))} ${trapsCard(crawl, traps, here)} ${pace(detail)}
    ${card('robots.txt', origins.length > 0 ? origins.map(robotsOf) : muted('It has not been read.'), originCount > origins.length && muted(`These are ${origins.length} of its ${originCount} schemes and ports.`))}
    ${card('Errors', errors.results.length > 0 ? pagesTable(crawl, errors.results) : errors.next === null && muted('No URL has failed or been blocked.'), errors.next !== null && pagesLink('All its failed and blocked URLs', { state: 'failed,blocked' }))}
    ${card('Queue', next.length > 0 ? table('Queue', ['URL', 'Attempts', 'Last error'], next) : muted('Nothing is queued.'), queued > next.length && pagesLink('All its queued URLs', { state: 'queued' }))}
  </div>`;
  return { title: `${readableHost(host)} in ${crawl}`, section: '/', body };
}
