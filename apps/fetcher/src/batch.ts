// What visits that fetch and visits that render have in common.
import type { Release } from '@crawlfleet/frontier';
import type { Capture, Outcome } from '@crawlfleet/model';
import type { HostSession } from '@crawlfleet/session';
import type { Lease } from './lease.ts';

/** Between a host's batches, while every proxy is dead. */
export const PROXY_OUTAGE_REST_MS = 2000;

export interface BatchResult {
  release: Release;
  captures: Map<Outcome, Capture>;
}

/** The host's pace and cookies as a visit leaves them, with no URL settled. */
export function releaseOf({ batch, address }: Lease, { gate, cookies, counts, proxies }: HostSession): Release {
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
    crawlDelayMs: gate.hasSent ? gate.crawlDelay : undefined,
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
    proxies: proxies?.takeNews(),
    restMs: proxies?.outage && PROXY_OUTAGE_REST_MS,
  };
}
