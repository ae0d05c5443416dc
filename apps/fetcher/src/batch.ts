// What visits that fetch and visits that render have in common.
import type { Release } from '@crawlfleet/frontier';
import type { Capture, Outcome } from '@crawlfleet/model';
import type { HostSession } from '@crawlfleet/session';
import type { Lease } from './lease.ts';

export interface BatchResult {
  release: Release;
  captures: Map<Outcome, Capture>;
}

/** The host's pace and cookies as a visit leaves them, with no URL settled. */
export function releaseOf({ batch, address }: Lease, { gate, cookies, counts }: HostSession): Release {
  const { leaseId, host, crawlId, settingsVersion, batchSize } = batch;
  const { pace, delay: delayMs, readyAt, askedUntil, closedUntil } = gate;
  return {
    leaseId,
    host,
    crawlId,
    settingsVersion,
    requests: counts,
    pace,
    address,
    delayMs,
    readyAt,
    askedUntil,
    closedUntil: closedUntil === batch.closedUntil ? null : closedUntil,
    outcomes: [],
    retries: [],
    batchSize,
    cookies: cookies.serialize(),
    domainCookies: cookies.sharedChanges(),
    origins: {},
    wasEmpty: false,
  };
}
