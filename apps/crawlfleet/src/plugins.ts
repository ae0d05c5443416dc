// The plug-ins that this process has loaded, for the command line and the library alike.
import { parsersPlugins, type Context, type Crawl } from '@crawlfleet/client';
import { isNone, UsageError, type Settings } from '@crawlfleet/model';
import type { LoadedPlugin } from '@crawlfleet/parser';

const loaded = new Map<string, LoadedPlugin>();

export async function loadPlugins(given: unknown = []): Promise<LoadedPlugin[]> {
  const plugins: LoadedPlugin[] = [];
  for (const each of [given].flat()) {
    if (typeof each !== 'string' && (typeof each !== 'object' || each === null))
      throw new UsageError('bad_plugin', 'Give a plug-in as an object, a path or a file URL.', 'plugin');
    const plugin = await (await import('@crawlfleet/parser')).loadPlugin(each);
    loaded.set(plugin.id, plugin);
    plugins.push(plugin);
  }
  return plugins;
}

/** Loads what a user gave as `plugin`, and gives the value of the setting. */
export async function pluginSettingOf(given: unknown): Promise<Settings['plugin'] | undefined> {
  if (given === undefined) return undefined;
  if (isNone(given)) return null;
  if (Array.isArray(given)) throw new UsageError('bad_plugin', 'A crawl has one plug-in.', 'plugin');
  return (await loadPlugins(given))[0]?.id;
}

/** What a parser in this process needs for the crawl. */
export function loadedPluginsOf({ settings }: Pick<Crawl, 'settings'>): LoadedPlugin[] {
  const plugin = settings.plugin === null ? undefined : loaded.get(settings.plugin);
  return plugin ? [plugin] : [];
}

/** Refuses to wait for a crawl whose pages no parser, here or elsewhere, could read. */
export async function requirePlugin(
  context: Context,
  crawl: Pick<Crawl, 'name' | 'settings'>,
  here = loadedPluginsOf(crawl),
): Promise<void> {
  const { plugin } = crawl.settings;
  if (plugin === null || here.some(({ id }) => id === plugin)) return;
  if ((await parsersPlugins(context)).includes(plugin)) return;
  throw new UsageError(
    'plugin_missing',
    `The crawl ${crawl.name} has the plug-in ${plugin}, and no running parser does. Give its file with --plugin FILE, or remove it with --plugin none.`,
  );
}
