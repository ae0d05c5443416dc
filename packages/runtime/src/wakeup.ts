/** Lets a loop sleep until something happens. A notify while nobody waits ends the next wait at once. */
export class Wakeup {
  #isPending = false;
  #wake: (() => void) | undefined;

  readonly notify = (): void => {
    this.#isPending = true;
    this.#wake?.();
  };

  /** For one waiter at a time. */
  async wait(timeoutMs: number): Promise<void> {
    if (!this.#isPending) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, timeoutMs);
      });
      clearTimeout(timer);
    }
    this.#isPending = false;
  }
}
