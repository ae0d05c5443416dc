import pLimit, { type LimitFunction } from 'p-limit';

/** Gives each host to one caller at a time, in the order in which they ask. */
export class HostLines {
  readonly #lines = new Map<string, LimitFunction>();

  /** Waits to be first in line, and gives the function that lets the next one in. Rejects with the signal's reason. */
  enter(host: string, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => reject(signal.reason);
      signal.addEventListener('abort', giveUp);
      const line = this.#lines.get(host) ?? pLimit(1);
      this.#lines.set(host, line);
      void line(async () => {
        signal.removeEventListener('abort', giveUp);
        if (!signal.aborted) await new Promise<void>((leave) => resolve(leave));
        if (line.pendingCount === 0) this.#lines.delete(host);
      });
    });
  }
}
