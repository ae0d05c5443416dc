/** Lets the first of several equal requests go ahead, so that the others can find its answer in a cache. */
export class SingleFlight {
  readonly #running = new Map<string, Promise<unknown>>();

  /** Runs `work` once what was running under this key has ended. Those that waited do not wait for each other. */
  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const first = this.#running.get(key);
    if (first) return first.then(work, work);
    const running = work().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running;
  }
}
