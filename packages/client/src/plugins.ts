import { listWorkers } from '@crawlfleet/database';
import { pluginNameOf, UsageError } from '@crawlfleet/model';
import { hasEnded } from '@crawlfleet/runtime';
import type { Context } from './context.ts';

/** The plug-ins that live parsers have, each as NAME@DIGEST. */
export async function parsersPlugins({ database }: Context): Promise<string[]> {
  const workers = await listWorkers(database);
  return workers.filter((worker) => worker.alive && !hasEnded(worker)).flatMap(({ plugins }) => plugins);
}

/** Turns a plug-in's name into NAME@DIGEST. A local caller has loaded the file, and gives that form already. */
export async function resolvePlugin(context: Context, given: string): Promise<string> {
  if (context.access === 'local' && given !== pluginNameOf(given)) return given;
  const loaded = [...new Set([...(context.plugins ?? []), ...(await parsersPlugins(context))])];
  const matches = loaded.filter((id) => id === given || pluginNameOf(id) === given);
  const [only] = matches;
  if (only !== undefined && matches.length === 1) return only;
  if (only !== undefined) {
    throw new UsageError(
      'ambiguous_plugin',
      `Several versions are loaded; give one of ${matches.join(', ')}.`,
      'plugin',
    );
  }
  const hint =
    loaded.length > 0 ? `These are: ${loaded.join(', ')}.` : '`serve` and `parser` load one with --plugin FILE.';
  throw new UsageError('no_such_plugin', `No plug-in named ${given} is loaded. ${hint}`, 'plugin');
}
