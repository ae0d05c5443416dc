import { sleep } from '@crawlfleet/model';

/** The time as a session sees it, in milliseconds. */
export interface Clock {
  /** Never goes back, but stands still while the machine is suspended. */
  monotonic(): number;
  /** Since 1970. It may be set back. */
  wall(): number;
  /** Ends early, without an error, on the signal. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = { monotonic: () => performance.now(), wall: () => Date.now(), sleep };
