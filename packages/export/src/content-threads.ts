// The threads that all exports of a process share. They start when needed, and keep no process alive.
import os from 'node:os';
import { builtFile, codeOf } from '@crawlfleet/model';
import pLimit from 'p-limit';
import type { Tinypool } from 'tinypool';
import type { ContentTask, PageContent } from './content-thread.ts';

/** One core is left for the server and its crawls. */
export const THREAD_COUNT = Math.min(Math.max(os.availableParallelism() - 1, 1), 8);
/** Reading a page takes linear time, but matching a selector need not. */
const TIME_LIMIT_MS = 60_000;
const HEAP_MB = 1536;
const IDLE_MS = 30_000;

// Pages wait here and not in the pool, so that the time limit counts only a page's own turn.
const inTurn = pLimit(THREAD_COUNT);
let pool: Promise<Tinypool> | undefined;

async function startPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    minThreads: 0,
    maxThreads: THREAD_COUNT,
    idleTimeout: IDLE_MS,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    // The flags of a program that uses the library, such as --input-type, are not meant for these threads.
    execArgv: [],
  });
}

async function run(task: ContentTask, signal: AbortSignal | undefined): Promise<PageContent> {
  const threads = await (pool ??= startPool());
  signal?.throwIfAborted();
  return (await threads.run(task, { filename: builtFile('content-thread.js').href, signal })) as PageContent;
}

/** A page that takes too much time or memory ends its thread, and is then read as plain text. */
export function readOnThread(task: ContentTask, signal?: AbortSignal, limitMs = TIME_LIMIT_MS): Promise<PageContent> {
  return inTurn(async () => {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, limitMs);
    signal?.addEventListener('abort', abort);
    try {
      signal?.throwIfAborted();
      return await run(task, stop.signal);
    } catch (error) {
      signal?.throwIfAborted();
      if (!stop.signal.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      const limit = stop.signal.aborted ? `${limitMs / 1000} s` : `${HEAP_MB} MiB of memory`;
      return await run({ ...task, plainBecause: `Finding its content took over ${limit}` }, undefined);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  });
}
