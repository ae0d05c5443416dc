// What visits that fetch and visits that render have in common.
import type { Batch, Release } from '@crawlfleet/frontier';
import type { Capture, Outcome } from '@crawlfleet/model';
import type { HostGate } from './host-gate.ts';
import type { Rejection } from './origin.ts';
import type { Requester } from './requester.ts';

export interface BatchResult {
  release: Release;
  captures: Map<Outcome, Capture>;
}

/** Why the host may be sent no request at all, or null if it may. */
export function hostRejectionOf({ host, banned }: Batch, { closedUntil }: HostGate): Rejection | null {
  if (banned) return { state: 'blocked', code: 'banned', message: `${host} is banned; \`unban\` lifts that.` };
  if (closedUntil === null) return null;
  const until = new Date(closedUntil).toISOString();
  return {
    state: 'failed',
    code: 'host_closed',
    message: `${host} asked, by Retry-After, for no requests until ${until}; \`retry --host ${host}\` lifts that.`,
  };
}

/** The host's pace and cookies as a visit leaves them, with no URL settled. */
export function releaseOf(batch: Batch, gate: HostGate, { cookies, addressLimit, counts }: Requester): Release {
  const { leaseId, host, crawlId, batchSize } = batch;
  const { pace, delay: delayMs, readyAt, closedUntil } = gate;
  return {
    leaseId,
    host,
    crawlId,
    requests: counts,
    pace,
    address: addressLimit.address,
    delayMs,
    readyAt,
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
