// Where each page leads to few others, the way through the database costs more than the pages do. So a fetcher that has
// a parser beside it has its pages read at once, and follows their links under the same lease.
import type { Fetched, HookFacts, Settings } from '@crawlfleet/model';
import type { Result } from './fate.ts';

/** More URLs than this at a time share the cost of a round through the database, and so do more hosts. */
export const NARROW = { urls: 16, hosts: 4 };
/** A longer delay hides that round. */
const MAX_DELAY_MS = 50;

/** Only the database knows a URL's importance, and how much room for bytes is left. */
export function mayReadAhead({ delay, order, maxStorage }: Settings): boolean {
  return delay !== 'auto' && delay < MAX_DELAY_MS && order === 'breadth' && maxStorage === null;
}

/** Pages that have yet to be stored. The spans of their outcomes point into `segment`. */
export interface FreshPages {
  crawlId: number;
  settings: Settings;
  outcomes: Fetched[];
  /** By URL id. */
  hookFacts: Map<number, HookFacts>;
  segment: Uint8Array;
}

/** Null unless it has read them all. */
export type ReadAhead = (pages: FreshPages) => Promise<Result[] | null>;
