import { setImmediate } from 'node:timers/promises';

/** Runs `work` once for all calls in one event loop turn, and once more for all that come while it runs. It must not throw. */
export function coalesce(work: () => unknown): () => void {
  let wanted = false;
  let running = false;

  async function run(): Promise<void> {
    running = true;
    while (wanted) {
      await setImmediate();
      wanted = false;
      await work();
    }
    running = false;
  }

  return () => {
    wanted = true;
    if (!running) void run();
  };
}
