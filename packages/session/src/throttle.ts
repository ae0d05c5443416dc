import { ABORTED, type FetchFailure, type FetchResult } from '@crawlfleet/http';
import { formatDuration } from '@crawlfleet/model';
import pLimit from 'p-limit';
import type { Clock } from './clock.ts';

/** A request that cannot be put off waits out a Retry-After of up to this long, and is refused during a longer one. */
export const MAX_PAUSE_MS = 5000;
export const HOST_PAUSED = 'host_paused';

/** Paces the requests to one host that cannot be put off to a later batch: a rendered page's, and any without a lease. */
export class Throttle {
  readonly #clock: Clock;
  readonly #limit = pLimit(1);
  #pausedUntil = -Infinity;
  #lastRequestEnd = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.monotonic() + ms);
  }

  /** Under a delay, requests go one at a time. */
  run(
    { connections, delay }: { connections: number; delay: number },
    signal: AbortSignal,
    request: () => Promise<FetchResult>,
  ): Promise<FetchResult> {
    this.#limit.concurrency = delay > 0 ? 1 : connections;
    return this.#limit(async () => {
      const failure = await this.#waitForTurn(delay, signal);
      if (failure) return { failure };
      const result = await request();
      this.#lastRequestEnd = this.#clock.monotonic();
      return result;
    });
  }

  async #waitForTurn(delay: number, signal: AbortSignal): Promise<FetchFailure | null> {
    while (!signal.aborted) {
      const now = this.#clock.monotonic();
      const pauseMs = this.#pausedUntil - now;
      if (pauseMs > MAX_PAUSE_MS) {
        const message = `The server asked for no requests for another ${formatDuration(pauseMs)}.`;
        return { kind: 'transient', code: HOST_PAUSED, message };
      }
      const waitMs = Math.max(pauseMs, this.#lastRequestEnd + delay - now);
      if (waitMs <= 0) return null;
      await this.#clock.sleep(Math.ceil(waitMs), signal);
    }
    return ABORTED;
  }
}
