import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderCapacity, usableCores } from './render-capacity.ts';

test.each([
  [2, 16, 8],
  [0.5, 16, 2],
  [64, 256, 32],
  [64, 6, 12],
  [64, 0.25, 1],
])('with %d cores and %d GiB, a fetcher renders %d pages at once', (cores, gibibytes, pages) => {
  expect(renderCapacity(cores, gibibytes * 2 ** 30)).toBe(pages);
});

test.each([
  [{ 'cpu.max': '50000 100000' }, 0.5],
  [{ 'cpu/cpu.cfs_quota_us': '25000', 'cpu/cpu.cfs_period_us': '100000' }, 0.25],
  [{ 'cpu.max': 'max 100000' }, os.availableParallelism()],
  [{ 'cpu/cpu.cfs_quota_us': '-1', 'cpu/cpu.cfs_period_us': '100000' }, os.availableParallelism()],
  [{}, os.availableParallelism()],
])('a cgroup with %j has its share of the cores', (files, cores) => {
  const cgroup = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-test-'));
  onTestFinished(() => fs.rmSync(cgroup, { recursive: true }));
  fs.mkdirSync(path.join(cgroup, 'cpu'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cgroup, name), `${text}\n`);
  expect(usableCores(cgroup)).toBe(cores);
});
