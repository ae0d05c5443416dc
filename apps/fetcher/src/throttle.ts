import { ABORTED, type FetchFailure, type FetchResult } from '@crawlfleet/http';
import { formatDuration } from '@crawlfleet/model';
import pLimit from 'p-limit';
import type { Clock } from './clock.ts';

/** A page's request waits out a Retry-After of up to this long, and is refused during a longer one. */
export const MAX_PAUSE_MS = 5000;
export const HOST_PAUSED = 'host_paused';

/** Paces the requests that pages make to one host. */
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

  /** Under a Crawl-delay, requests go one at a time. */
  run(
    { connections, crawlDelay }: { connections: number; crawlDelay: number },
    signal: AbortSignal,
    request: () => Promise<FetchResult>,
  ): Promise<FetchResult> {
    this.#limit.concurrency = crawlDelay > 0 ? 1 : connections;
    return this.#limit(async () => {
      const failure = await this.#waitForTurn(crawlDelay, signal);
      if (failure) return { failure };
      const result = await request();
      this.#lastRequestEnd = this.#clock.monotonic();
      return result;
    });
  }

  async #waitForTurn(crawlDelay: number, signal: AbortSignal): Promise<FetchFailure | null> {
    while (!signal.aborted) {
      const now = this.#clock.monotonic();
      const pauseMs = this.#pausedUntil - now;
      if (pauseMs > MAX_PAUSE_MS) {
        const message = `The server asked for no requests for another ${formatDuration(pauseMs)}.`;
        return { kind: 'transient', code: HOST_PAUSED, message };
      }
      const waitMs = Math.max(pauseMs, this.#lastRequestEnd + crawlDelay - now);
      if (waitMs <= 0) return null;
      await this.#clock.sleep(Math.ceil(waitMs), signal);
    }
    return ABORTED;
  }
}
