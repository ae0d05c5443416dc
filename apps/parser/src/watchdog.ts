import type { Worker } from 'node:worker_threads';
import { formatDuration } from '@crawlfleet/model';
import { NO_RECORD, type Progress } from './progress.ts';
import type { ThreadLimits } from './start-thread.ts';

const CHECK_MS = 50;

/** Calls `onBreach` when one page, or one call of a hook, goes past a limit. Returns the function that ends the watch. */
export function watchThread(
  worker: Worker,
  progress: Progress,
  { timeoutMs, hookMemoryMb, hookTimeoutMs }: ThreadLimits & { hookTimeoutMs: number },
  onBreach: (cause: string) => void,
): () => void {
  let step = '';
  let [checks, grownBytes, lastRss] = [0, 0, 0];
  let lastUse = worker.performance.eventLoopUtilization();

  // Memory is known only for the whole process, so growth counts against a thread as far as that thread was at work.
  function measureGrowth(): void {
    const rss = process.memoryUsage.rss();
    const { utilization } = worker.performance.eventLoopUtilization(lastUse);
    if (checks > 0) grownBytes += (rss - lastRss) * (utilization || 0);
    [lastRss, lastUse] = [rss, worker.performance.eventLoopUtilization()];
  }

  const timer = setInterval(() => {
    const { record, hook, hasRunPlugin } = progress;
    // A new thread may take any time to start.
    if (record === NO_RECORD && !hasRunPlugin) return;
    if (step === `${record} ${hook}`) checks += 1;
    else [step, checks, grownBytes] = [`${record} ${hook}`, 0, 0];
    if (hook) measureGrowth();
    // Counting checks, not time, spares a page during which the whole process was frozen.
    const limitMs = hook || record === NO_RECORD ? hookTimeoutMs : timeoutMs;
    if (checks * CHECK_MS >= limitMs) {
      onBreach(
        hook
          ? `It ran out of time: --plugin-timeout is ${formatDuration(limitMs)}`
          : `it took over ${limitMs / 1000} s`,
      );
    } else if (grownBytes > hookMemoryMb * 2 ** 20) onBreach(`It took over ${hookMemoryMb} MiB of memory`);
  }, CHECK_MS);
  return () => clearInterval(timer);
}
