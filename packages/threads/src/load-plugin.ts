import { bundleModule, type ModuleBundle } from '@crawlfleet/content';
import { messageOf, pluginId, UsageError } from '@crawlfleet/model';
import { ThreadPool } from './pool.ts';

export interface LoadedPlugin {
  /** `NAME@DIGEST`, as a crawl's settings have it. */
  id: string;
  bundle: ModuleBundle;
}

/** Reads a plug-in once: later edits of its file do not reach a running parser. */
export async function loadPlugin(given: string | object): Promise<LoadedPlugin> {
  const bundle = await bundleModule(given).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError('bad_plugin', error.message, 'plugin') : error;
  });
  // The user's code runs only in threads, so that its output, timers and exits stay out of this process.
  const pool = new ThreadPool(1, { timeoutMs: 30_000 });
  try {
    const { results } = await pool.run('plugins', [bundle], async () => ({}));
    return { id: pluginId(results[0]!, bundle.digest), bundle };
  } catch (error) {
    throw new UsageError('bad_plugin', messageOf(error), 'plugin');
  } finally {
    await pool.close();
  }
}
