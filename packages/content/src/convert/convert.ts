// Documents are converted in a thread of their own: WebAssembly memory never shrinks, and only ending its thread frees it.
// That thread ends with the one that started it, so the pool's limits of time hold for it too.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile, codeOf, messageOf } from '@crawlfleet/model';
import { MAX_MEMORY_MB, unreadable, type Conversion } from './conversion.ts';
import type { Task } from './thread.ts';

const IDLE_MS = 10_000;
const HEAP_MB = 1536;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;

function stop(): void {
  void worker?.terminate();
  worker = undefined;
}

/** One at a time. Null if it is no document after all, as a ZIP archive may not be. */
export async function convert({ bytes, isPdf }: Task): Promise<Conversion | null> {
  clearTimeout(idle);
  worker ??= new Worker(builtFile('document-thread.js'), { resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
  try {
    // A copy, since the bytes are part of a whole segment's buffer.
    const copy = new Uint8Array(bytes);
    worker.postMessage({ bytes: copy, isPdf } satisfies Task, [copy.buffer]);
    const [result] = (await once(worker, 'message')) as [Conversion | null];
    idle = setTimeout(stop, IDLE_MS);
    return result;
  } catch (error) {
    stop();
    // Both libraries stop in the same way when they run out of memory and when they meet a fault.
    const isTrap = (error as Error).name === 'RuntimeError';
    if (isTrap) return unreadable(`it needs over ${MAX_MEMORY_MB} MiB of memory, or is damaged`);
    const isHeap = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
    return unreadable(isHeap ? `it took over ${HEAP_MB} MiB of memory` : messageOf(error));
  }
}
