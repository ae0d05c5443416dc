import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { builtFile } from '@crawlfleet/model';
import type { ThreadData } from './task.ts';

export interface ThreadLimits {
  /** The module that a thread runs. */
  script: string | URL;
  /** For one page, apart from its hooks. */
  timeoutMs: number;
  heapMb: number;
  youngGenerationMb: number;
  /** What one call of a hook may add to the process's memory, buffers included. */
  hookMemoryMb: number;
}

export const DEFAULT_LIMITS: ThreadLimits = {
  script: builtFile('parser-thread.js'),
  timeoutMs: 60_000,
  heapMb: 1536,
  // Small, so that inflated bodies are freed soon after they are read.
  youngGenerationMb: 3,
  // Well below the heap's limit, at which one large allocation can abort the whole process.
  hookMemoryMb: 512,
};

/** For threads that build trees. A tree that outlives the young generation costs twice the CPU. */
export const TREE_LIMITS: Partial<ThreadLimits> = { youngGenerationMb: 48 };

export function startThread(workerData: ThreadData, { script, heapMb, youngGenerationMb }: ThreadLimits): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: heapMb, maxYoungGenerationSizeMb: youngGenerationMb };
  // The flags of a program that uses the library, such as --input-type or a loader, are not meant for this thread.
  const worker = new Worker(script, { workerData, resourceLimits, stdout: true, stderr: true, execArgv: [] });
  // Standard output is for results, so what a plug-in prints goes to standard error, or to the command's log.
  for (const input of [worker.stdout, worker.stderr])
    createInterface({ input }).on('line', (line) => console.error(line));
  return worker;
}
