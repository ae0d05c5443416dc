import { SOON_MS, type Planner } from '@crawlfleet/frontier';

/** With fewer, what a round spends on each lease is too little to matter. */
export const MANY_LEASES = 1000;
export const RESCAN_MS = 5000;

/**
 * A leased queue stays at the front of those that are due, so each round would read one row for every lease. With this,
 * a round starts where the last found its first free host. A host that comes free further ahead, as when an offer
 * expires, waits for the next scan from the front.
 */
export function resumingScans(planner: Planner, now = () => performance.now()): Planner {
  const starts = new Map<number, number>();
  let scannedAt = -Infinity;
  return {
    ...planner,
    candidateQueries(snapshot) {
      if (now() - scannedAt >= RESCAN_MS) {
        starts.clear();
        scannedAt = now();
      }
      for (const { id, leases } of snapshot.crawls) if (leases < MANY_LEASES) starts.delete(id);
      return planner.candidateQueries(snapshot).map((query) => {
        const start = starts.get(query.crawlId);
        // That host may have been offered early, and others may have become due since.
        return start === undefined ? query : { ...query, from: new Date(start - SOON_MS) };
      });
    },
    plan(snapshot, candidates) {
      const firsts = new Map<number, number>();
      for (const { crawlId, dueAt, share } of candidates)
        if (share === null) firsts.set(crawlId, Math.min(firsts.get(crawlId) ?? Infinity, dueAt.getTime()));
      for (const [crawlId, dueAt] of firsts) starts.set(crawlId, dueAt);
      return planner.plan(snapshot, candidates);
    },
  };
}
