import type { Settings } from '@crawlfleet/model';

/** A host's frontier is served lane by lane. A parked retry waits until its crawl has nothing else to do. */
export const LANE = { free: 0, fresh: 1, retry: 2, lastRetry: 3, parked: 4 } as const;

/** The lowest rank in a lane goes first. In the lanes of retries it is a time, on the database's clock. */
export interface Place {
  lane: number;
  rank: number;
}

interface Arrival {
  depth: number;
  isFree: boolean;
  /** Its importance, under `--order importance`. */
  cash?: number;
  /** A plug-in's. The highest goes first, and a plain link has 0. */
  priority?: number;
  /** It must wait until then. */
  dueAt?: number;
}

/** Where a URL enters the frontier. */
export function placeOf({ order }: Pick<Settings, 'order'>, arrival: Arrival): Place {
  const { isFree, dueAt } = arrival;
  if (dueAt !== undefined) return { lane: LANE.retry, rank: dueAt };
  return { lane: isFree ? LANE.free : LANE.fresh, rank: rankOf(order, arrival) };
}

export const BEYOND_ANY_DEPTH = 2 ** 31;

/** A rank below 0 is read back as importance, so by breadth a high priority lies between the seeds and their links. */
function rankOf(order: Settings['order'], { depth, cash = 0, priority = 0 }: Arrival): number {
  if (priority < 0) return BEYOND_ANY_DEPTH - priority;
  if (order === 'importance') return -Math.max(cash + priority, 1e-300);
  return priority > 0 ? 1 / (1 + priority) : depth;
}

/** A last retry is parked, unless it is free: a spent budget could keep it there for good. */
export function retryLane(isLast: boolean, isFree: boolean): number {
  return isLast && !isFree ? LANE.parked : LANE.retry;
}

/** The lane of a waiting URL that has become free, or has ceased to be. */
export function laneAfterRepricing(lane: number, isFree: boolean): number {
  if (lane > LANE.fresh) return Math.min(lane, LANE.lastRetry);
  return isFree ? LANE.free : LANE.fresh;
}
