import type { CrawlReport, HostStatus } from '@crawlfleet/client';
import { flagOf, formatDuration } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import { html, type Html } from '../html.ts';
import { action, ACTIONS_HEADING, card, cells, facts, muted, table, withInlineCode } from '../parts.ts';

function hostActivity({ banned, setAside, heldBy, leased, waitMs, queued }: HostStatus): string {
  if (banned) return 'banned';
  if (setAside) return `circuit breaker open (${setAside})`;
  if (heldBy) return `at ${flagOf(heldBy)}`;
  if (leased) return 'being fetched';
  if (queued === 0) return 'done';
  return waitMs ? `next in ${formatDuration(waitMs)}` : 'waiting';
}

export function hostsCard({ name, traps, setAside, warnings, hosts: total }: CrawlReport, hosts: HostStatus[]): Html {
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
