import { warn } from './terminal.ts';

export const INTERRUPTED = 130;
export const TERMINATED = 143;

/** npm passes on the Ctrl-C that the terminal has sent us already. */
const ECHO_MS = 500;

/** Aborts at the first SIGINT or SIGTERM, with its exit status as the reason. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const [name, status] of [
    ['SIGINT', INTERRUPTED],
    ['SIGTERM', TERMINATED],
  ] as const) {
    process.on(name, () => {
      if (!controller.signal.aborted) {
        firstAt = performance.now();
        if (process.stderr.isTTY) warn('Stopping, and keeping the work. Ctrl-C again stops at once.');
        controller.abort(status);
      } else if (performance.now() - firstAt > ECHO_MS) process.exit(status);
    });
  }
  return controller.signal;
}

/** A signal aborts `work`, and ends the process once that has cleaned up. A second one ends it at once. */
export async function cleaningUpOnSignal<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const names = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const controller = new AbortController();
  let first: { name: NodeJS.Signals; at: number } | undefined;
  function end(): void {
    for (const name of names) process.off(name, onSignal);
    if (first) process.kill(process.pid, first.name);
  }
  function onSignal(name: NodeJS.Signals): void {
    first ??= { name, at: performance.now() };
    controller.abort();
    if (performance.now() - first.at > ECHO_MS) end();
  }
  for (const name of names) process.on(name, onSignal);
  return work(controller.signal).finally(end);
}
