import type { Crawl } from '@crawlfleet/database';
import { counted, flagOf, isTrouble, reasonPhrase, showSettings, type StopReason } from '@crawlfleet/model';
import type { Counters, HostStanding } from '@crawlfleet/queries';
import type { Obstacle } from './remedy.ts';

export interface Spending {
  counters: Counters;
  host: HostStanding;
  /** The URL would spend the page budget. */
  isInBudget: boolean;
  /** How many other URLs may be queued along with it. */
  admitted: number;
}

/** The limits that are reached, and those that the URLs ahead may reach. No lesser value than none is sure to do. */
export function limitObstacles({ settings }: Crawl, { counters, host, isInBudget, admitted }: Spending): Obstacle[] {
  const { pending = 0, storedBytes = 0 } = counters.total;
  type Limit = [name: StopReason, whose: string, spent: number, ahead: number];
  const budgets: Limit[] = [
    ['maxPages', 'The crawl', counters.state['done'] ?? 0, pending + admitted],
    ['maxPagesPerHost', 'Its host', host.hostPages, host.hostQueued + admitted],
    ['maxPagesPerDomain', 'Its domain', host.domainPages, host.domainQueued + admitted],
  ];
  const limits: Limit[] = [
    ...(isInBudget ? budgets : []),
    ['maxTime', 'The crawl', host.runningMs, 0],
    ['maxStorage', 'The crawl', storedBytes, 0],
  ];
  const shown = showSettings(settings);
  return limits.flatMap(([name, whose, spent, ahead]) => {
    const limit = settings[name] ?? Infinity;
    if (spent + Math.max(ahead, 0) < limit) return [];
    const setting = `${flagOf(name)} ${String(shown[name])}`;
    const message =
      spent >= limit
        ? `${whose} has reached ${setting}.`
        : `${whose} may reach ${setting} first, with up to ${counted(ahead, 'other URL')} to fetch.`;
    const code = flagOf(name).slice(2).replaceAll('-', '_');
    return { code, message, remedies: [{ does: `lift ${flagOf(name)}`, settings: { [name]: null } }] };
  });
}

export function stateObstacles({ state, reason }: Crawl): Obstacle[] {
  const message = `The crawl is ${state}${isTrouble(reason) ? ` ${reasonPhrase(reason)}` : ''}.`;
  if (state === 'paused' || reason === 'siteAway')
    return [{ code: state, message, remedies: [{ does: 'resume the crawl', resumes: true }] }];
  if (state !== 'cancelled') return [];
  return [{ code: state, message, remedies: [{ does: 'visit all pages again', recrawls: true }] }];
}
