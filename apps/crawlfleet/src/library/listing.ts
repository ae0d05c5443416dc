import type { Calls } from './calls.ts';

/** Yields links or a report's rows, reading only as far as they are asked for. A signal ends it without an error. */
export async function* yieldRows<Row>(
  calls: Calls,
  open: (signal: AbortSignal) => Promise<AsyncIterable<Row[]>>,
  own?: AbortSignal,
): AsyncGenerator<Row, void, undefined> {
  const signal = calls.signalFor(own);
  const batches = (await calls.run(() => open(signal)))[Symbol.asyncIterator]();
  try {
    // Each step is a call of its own, so `close` waits for a read but not for the loop's body.
    for (let next; !(next = await calls.run(() => batches.next())).done;) {
      for (const row of next.value) {
        if (own?.aborted) return;
        yield row;
      }
    }
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
    // Throws if it was `close` that stopped the read.
    calls.signalFor();
  }
}
