import type { Batch } from '@crawlfleet/frontier';

/** A newly claimed batch of a host that nothing is known of, with whatever a test changes. */
export function batchOf(urls: string[], changes: Partial<Batch> = {}): Batch {
  return {
    leaseId: 'lease',
    host: new URL(urls[0] ?? 'http://site.localhost').hostname,
    crawlId: 1,
    settingsVersion: 1,
    now: Date.UTC(2026, 0, 1),
    waitMs: 0,
    leaseMs: 60_000,
    pace: null,
    closedUntil: null,
    batchSize: 16,
    address: null,
    seedOrigins: [],
    trusted: true,
    cookies: null,
    domainCookies: {},
    banned: false,
    traps: [],
    origins: {},
    urls: urls.map((url, id) => ({
      id,
      url,
      kind: 'page',
      attempts: 0,
      revisit: false,
      isFree: false,
      cash: null,
      viaTrap: null,
      validators: null,
    })),
    ...changes,
  };
}
