import { isPluginName, UsageError } from '@crawlfleet/model';
import { importBundle, type ModuleBundle } from '../modules.ts';
import { HOOKS, type Plugin } from './plugin.ts';

/** Runs the module, and checks that it exports a plug-in. */
export async function importPlugin(bundle: ModuleBundle): Promise<Plugin> {
  const refusal = (fault: string): UsageError =>
    new UsageError('bad_plugin', `${bundle.file} is not a plug-in: ${fault}.`);
  const { default: exported } = await importBundle(bundle);
  if (typeof exported !== 'object' || exported === null) {
    throw refusal('its default export must be an object with a name, and `extract` or `links`');
  }
  const plugin: Partial<Record<keyof Plugin, unknown>> = exported;
  if (typeof plugin.name !== 'string' || !isPluginName(plugin.name)) {
    throw refusal('its `name` must be up to 64 letters, digits, dots, underscores and hyphens, and not "none"');
  }
  const hooks = HOOKS.filter((hook) => plugin[hook] !== undefined);
  if (hooks.length === 0) throw refusal('it has neither `extract` nor `links`');
  for (const hook of hooks) if (typeof plugin[hook] !== 'function') throw refusal(`\`${hook}\` is not a function`);
  return exported as Plugin;
}
