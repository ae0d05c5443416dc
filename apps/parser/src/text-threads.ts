import { SPARE_CORES, ThreadPool, TREE_LIMITS, type PoolOptions } from '@crawlfleet/threads';

/**
 * For `--full-text`. Finding texts and counting their words have threads of their own, so that the two overlap.
 * Two threads that each did both would each have to optimize that code, and to stem every word.
 */
export interface TextThreads {
  texts: ThreadPool;
  entries: ThreadPool;
}

let prepared: TextThreads | undefined;

const poolsOf = (count: number, limits?: PoolOptions): TextThreads => ({
  texts: new ThreadPool(count, { ...limits, ...TREE_LIMITS }),
  entries: new ThreadPool(count, { ...limits, youngGenerationMb: 12 }),
});

/** Starts the threads of the next parser, which must have default options, while the database opens and a core is idle. */
export function prepareFullText(): void {
  // No parser may come to close them, as when the crawl is over already.
  prepared = poolsOf(SPARE_CORES, { idleMs: 300_000 });
  prepared.texts.preload('texts');
  prepared.entries.preload('entries');
}

/** Unless they were prepared, they start with the first text. */
export function takeTextThreads(count: number, limits?: PoolOptions): TextThreads {
  const threads = prepared ?? poolsOf(count, limits);
  prepared = undefined;
  return threads;
}
