export { commitSizeOf, MAX_COMMIT_SIZE } from './commit-size.ts';
export type { Reading } from './jobs/pages.ts';
export { TREE_LIMITS, type ThreadLimits } from './limits.ts';
export { loadPlugin, type LoadedPlugin } from './load-plugin.ts';
export { SPARE_CORES, ThreadPool, type PoolOptions } from './pool.ts';
export type { ReadText } from './jobs/texts.ts';
export type { WrittenResponse } from './jobs/warc.ts';
export { linksOf } from './shared-links.ts';
