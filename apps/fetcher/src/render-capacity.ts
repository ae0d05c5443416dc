import fs from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import path from 'node:path';

/** A page's own tab, and the three idle ones that are kept for it. */
const BYTES_PER_PAGE = 250_000_000;

/**
 * Pages at once. A page mostly waits, for its requests and for its DOM to settle, so a core serves several. Half of the
 * memory is left for the fetcher, the rest of the browser, and the odd heavy page.
 */
export function renderCapacity(cores: number, memory: number): number {
  return Math.max(1, Math.floor(Math.min(4 * cores, memory / 2 / BYTES_PER_PAGE, 32)));
}

export function usableMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** Node 20 does not count a container's CPU quota, and Node 24 misses it under some layouts of cgroup v1. */
export function usableCores(cgroup = '/sys/fs/cgroup'): number {
  const [quota = NaN, period = NaN] = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us']
    .map((name) => path.join(cgroup, name))
    .filter((file) => fs.existsSync(file))
    .flatMap((file) => fs.readFileSync(file, 'utf8').split(' ').map(Number));
  // With no limit, the quota is "max" or -1.
  return Math.min(availableParallelism(), quota > 0 ? quota / period : Infinity);
}
