import { once } from 'node:events';
import { bundleModule, type ModuleBundle } from '@crawlfleet/content';
import { messageOf, pluginId, UsageError } from '@crawlfleet/model';
import { DEFAULT_LIMITS, startThread } from './start-thread.ts';
import type { Inspection } from './task.ts';

export interface LoadedPlugin {
  /** `NAME@DIGEST`, as a crawl's settings have it. */
  id: string;
  bundle: ModuleBundle;
}

const LOAD_TIMEOUT_MS = 30_000;

/** The user's code runs only in threads, so that its output, timers and exits stay out of this process. */
async function inspect(bundle: ModuleBundle): Promise<Inspection> {
  const worker = startThread({ inspect: bundle }, DEFAULT_LIMITS);
  const signal = AbortSignal.timeout(LOAD_TIMEOUT_MS);
  try {
    return ((await once(worker, 'message', { signal })) as [Inspection])[0];
  } catch (error) {
    const cause = signal.aborted ? `it took over ${LOAD_TIMEOUT_MS / 1000} s` : messageOf(error);
    return { fault: `${bundle.file} failed as it was loaded: ${cause}.` };
  } finally {
    await worker.terminate();
  }
}

/** Reads a plug-in once: later edits of its file do not reach a running parser. */
export async function loadPlugin(file: string | URL): Promise<LoadedPlugin> {
  const bundle = await bundleModule(file).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError('bad_plugin', error.message, 'plugin') : error;
  });
  const inspection = await inspect(bundle);
  if ('fault' in inspection) throw new UsageError('bad_plugin', inspection.fault, 'plugin');
  return { id: pluginId(inspection.name, bundle.digest), bundle };
}
