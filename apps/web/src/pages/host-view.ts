import type { Crawl, HostDetail } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import { closedHostsCard } from './closed-hosts.ts';
import { html, type Html } from './html.ts';
import type { View } from './layout.ts';
import {
  banButton,
  bansTable,
  crawlHeading,
  duration,
  errorsLink,
  errorsPath,
  hostBadge,
  hostPath,
  pagesTable,
  trapsCard,
} from './list-parts.ts';
import { card, cells, crawlPath, facts, figures, muted, table, whyLink, withInlineCode } from './parts.ts';

const MAX_ROBOTS_SHOWN = 20_000;

function pace(crawl: string, detail: HostDetail): Html {
  const { queued, pages, delayMs, slowdownMs, responseMs, timeouts, address } = detail;
  return card(
    'Pace',
    figures([
      ['Queued', queued],
      ['Pages', pages],
      ['Errors', errorsLink(crawl, detail)],
      ['Response time', duration(responseMs)],
      ['Timed out', timeouts],
      ['Delay', duration(delayMs)],
      ['Back-off', duration(slowdownMs || null)],
    ]),
    address !== null && facts([['Address', address]]),
    muted(
      'The response time is the mean of the requests, with those that timed out. The back-off is the part of the delay that a 429 or 503 asked for.',
    ),
  );
}

function errorsCard(crawl: string, { host, errorCount, errors: { results, next }, queue }: HostDetail): Html {
  if (errorCount === 0 && results.length === 0) {
    const cause = queue.find(({ lastError }) => lastError)?.lastError;
    return card(
      'Errors',
      cause
        ? html`<p>URLs in the queue wait to be tried again, after ${withInlineCode(cause)}</p>`
        : muted('No URL has failed or been blocked.'),
    );
  }
  // The count follows the rows by a moment.
  const label =
    errorCount > results.length ? `All ${counted(errorCount, 'URL')} with an error` : 'All URLs with an error';
  return card(
    'Errors',
    results.length > 0 && pagesTable(crawl, results),
    next !== null && html`<a href="${errorsPath(crawl, host)}">${label}</a>`,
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

export function hostView({ name: crawl, state }: Crawl, detail: HostDetail): View {
  const { host, origins, originCount, closedUntil, queue, queued, bans, traps } = detail;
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
    ${bans.length > 0 && card('Bans', bansTable(bans, here))} ${trapsCard(crawl, traps, here)}
    ${closedHostsCard({ name: crawl, state }, closedUntil === null ? [] : [{ host, until: closedUntil }])}
    ${pace(crawl, detail)} ${errorsCard(crawl, detail)}
    ${card('robots.txt', origins.length > 0 ? origins.map(robotsOf) : muted('It has not been read.'), originCount > origins.length && muted(`These are ${origins.length} of its ${originCount} schemes and ports.`))}
    ${card('Queue', next.length > 0 ? table('Queue', ['URL', 'Attempts', 'Last error'], next) : muted('Nothing is queued.'), queued > next.length && pagesLink('All its queued URLs', { only: 'pending' }))}
  </div>`;
  return { title: `${readableHost(host)} in ${crawl}`, section: '/', body };
}
