// The script of every reading thread. The build hashes its bundle as the reader's fingerprint.
import { parentPort, workerData } from 'node:worker_threads';
import { readContents } from './jobs/contents.ts';
import { readPages } from './jobs/pages.ts';
import { namePlugins } from './jobs/plugins.ts';
import { isHook, Progress, StepCrashed, type Crashes, type Enter } from './limits.ts';

/** A job yields a result for each of its items, in order. It may stop early. */
const JOBS = {
  pages: async () => readPages,
  appearances: async () => (await import('./jobs/appearances.ts')).readAppearances,
  texts: async () => (await import('./jobs/texts.ts')).readTexts,
  entries: async () => (await import('./jobs/entries.ts')).makeEntries,
  contents: async () => readContents,
  diffs: async () => (await import('./jobs/diffs.ts')).makeDiffs,
  warc: async () => (await import('./jobs/warc.ts')).writeWarcParts,
  plugins: async () => namePlugins,
};
export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>> };

export interface Task {
  job: keyof Jobs;
  items: unknown[];
  /** What the items have in common. A segment's bytes move to the thread, and are not copied. */
  input: { segment?: Uint8Array | null; plugin?: object | null; settings?: object & { pluginTimeout?: number } };
  crashes: Crashes[];
}

export interface Report {
  results: unknown[];
  seconds: number;
  isLast: boolean;
  error?: Error;
}

const progress = new Progress(workerData as Int32Array);

async function run({ job, items, input, crashes }: Task): Promise<void> {
  const results: unknown[] = [];
  let [item, isInHook, start] = [0, false, performance.now()];
  const enter: Enter = (step) => {
    const cause = crashes[item]?.[step];
    if (cause !== undefined) throw new StepCrashed(cause);
    progress.write(item, step);
    isInHook = isHook(step);
  };
  const report = (isLast: boolean, error?: Error): void => {
    const seconds = (performance.now() - start) / 1000;
    parentPort?.postMessage({ results: results.splice(0), seconds, isLast, error } satisfies Report);
    start = performance.now();
  };
  try {
    for await (const result of (await JOBS[job]())(items as never, input as never, enter)) {
      results.push(result);
      item += 1;
      // At once, so that a later crash does not repeat this page's hooks.
      if (isInHook) report(false);
    }
    report(true);
  } catch (error) {
    report(true, error as Error);
  }
  progress.endTask();
}

let tasks = Promise.resolve();
parentPort?.on('message', (task: Task) => void (tasks = tasks.then(() => run(task))));
