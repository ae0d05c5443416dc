import type { Ban, CrawlReport, HostStatus, ListPage } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { closedHostsCard } from '../closed-hosts.ts';
import { html, type Html } from '../html.ts';
import { bansTable, hostsTable, trapsCard } from '../list-parts.ts';
import { card, crawlPath, facts, listPath, muted, withInlineCode } from '../parts.ts';
import { proxiesCard } from './proxies.ts';

/** How many hosts, and how many bans. */
export const MAX_LISTED = 20;

export function hostsCard(report: CrawlReport, busiest: HostStatus[], bans: ListPage<Ban, string>): Html {
  const { name, traps, setAside, closedHosts, hosts: total } = report;
  // The others have cards of their own.
  const breakers = setAside.filter(({ code }) => code !== 'site_away' && code !== 'signed_out');
  const here = crawlPath(name);
  // By name, so that rows stay in place as their queues change.
  const hosts = busiest.slice(0, MAX_LISTED).sort((one, other) => (one.host < other.host ? -1 : 1));
  const allHosts = html`${total > hosts.length && `These are ${hosts.length} of ${counted(total, 'host')}, among the longest queues.`}
    <a href="${crawlPath(name, '/hosts')}">All hosts</a> ·
    <a href="${crawlPath(name, '/hosts', { order: 'errorCount' })}">Most errors</a> ·
    <a href="${crawlPath(name, '/hosts', { order: 'responseMs' })}">Slowest</a> ·
    <a href="${crawlPath(name, '/pages')}">All pages</a>`;
  const allBans = bans.next !== null && html`<a href="${listPath('/bans', { crawl: name })}">All bans</a>`;
  return html`${trapsCard(name, traps, here)}
  ${breakers.length > 0 && card('Open circuit breakers', facts(breakers.map((each) => [each.origin, withInlineCode(each.sentence)])))}
  ${closedHostsCard(report, closedHosts)} ${proxiesCard(report)}
  ${bans.results.length > 0 && card('Bans', bansTable(bans.results, here), allBans)}
  ${card('Hosts', hosts.length > 0 && hostsTable(name, hosts, here), muted(allHosts))}`;
}
