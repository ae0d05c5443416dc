import { setMaxListeners } from 'node:events';
import { CrawlfleetError } from '@crawlfleet/model';

/** A client's calls that are under way, so that `close` can stop them and wait. */
export class Calls {
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor() {
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts with the caller's own signal, or when the client closes. */
  #signalFor(own?: AbortSignal): AbortSignal {
    if (this.#closing.signal.aborted) throw new CrawlfleetError('client_closed', 'This client has been closed.');
    return own ? AbortSignal.any([own, this.#closing.signal]) : this.#closing.signal;
  }

  async run<Result>(work: (signal: AbortSignal) => Promise<Result>, own?: AbortSignal): Promise<Result> {
    const running = work(this.#signalFor(own));
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** Yields rows, reading only as far as they are asked for. A signal ends it without an error. */
  async *rows<Row>(
    read: (signal: AbortSignal) => AsyncIterable<Row[]>,
    own?: AbortSignal,
  ): AsyncGenerator<Row, void, undefined> {
    const signal = this.#signalFor(own);
    const batches = read(signal)[Symbol.asyncIterator]();
    try {
      // Each step is a call of its own, so `close` waits for a read but not for the loop's body.
      for (let next; !(next = await this.run(() => batches.next())).done;) {
        for (const row of next.value) {
          if (own?.aborted) return;
          yield row;
        }
      }
    } catch (error) {
      if (!signal.aborted || error !== signal.reason) throw error;
      // Throws if it was `close` that stopped the read.
      this.#signalFor();
    }
  }

  async stop(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
  }
}
