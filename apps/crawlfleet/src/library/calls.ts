import { setMaxListeners } from 'node:events';
import { CrawlfleetError } from '@crawlfleet/model';
import { checkKinds } from './input.ts';

/** A client's calls that are under way, so that `close` can stop them and wait. */
export class Calls {
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor() {
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts with the caller's own signal, or when the client closes. */
  signalFor(own?: AbortSignal): AbortSignal {
    if (this.#closing.signal.aborted) throw new CrawlfleetError('client_closed', 'This client has been closed.');
    checkKinds({ signal: own }, ['signal']);
    return own ? AbortSignal.any([own, this.#closing.signal]) : this.#closing.signal;
  }

  async run<Result>(work: (signal: AbortSignal) => Promise<Result>, own?: AbortSignal): Promise<Result> {
    const running = work(this.signalFor(own));
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  async stop(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
  }
}
