// These are not for the library, whose process belongs to its user.
import { setFlagsFromString } from 'node:v8';

export const V8_FLAGS = {
  smallHeap: '--heap-growing-percent=50',
  lateWasmOptimizing: '--wasm-tiering-budget=100000000',
  littleInlining: '--max-inlined-bytecode-size-cumulative=100',
  lateOptimizing: '--interrupt-budget=200000',
};

/**
 * For a command that streams a whole crawl. On a machine with much memory, V8 lets the heap grow to four times what is
 * in use before it collects.
 * A loop that keeps its last 50 MB of strings peaks at 190 MB with the flag and 310 MB without, for 15% more CPU time.
 */
export function keepHeapSmall(): void {
  setFlagsFromString(V8_FLAGS.smallHeap);
}

/**
 * For a crawl or an export on the embedded database, before that starts. V8 would optimize each of PGlite's functions that runs for
 * a few milliseconds, which is a quarter of the CPU time of a crawl of 1,000 pages. With this, only the hot ones are.
 */
export function optimizeWasmLate(): void {
  setFlagsFromString(V8_FLAGS.lateWasmOptimizing);
}

/**
 * For a command that finds pages' main content. V8 would spend a third of the CPU time of 1,000 pages on optimizing
 * that code, and spends about half as much with this. The optimized code is up to a tenth slower.
 */
export function optimizeLess(): void {
  setFlagsFromString(V8_FLAGS.littleInlining);
  setFlagsFromString(V8_FLAGS.lateOptimizing);
}
