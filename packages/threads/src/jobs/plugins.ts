import { importPlugin, type ModuleBundle, type Plugin } from '@crawlfleet/content';
import { messageOf } from '@crawlfleet/model';
import { StepCrashed, type Enter } from '../limits.ts';

const plugins = new Map<string, Promise<Plugin>>();

/** Neither of these may end the thread: by then it may be reading another page. */
function containPlugins(): void {
  process.exit = (): never => {
    throw new Error('It called process.exit');
  };
  process.on('uncaughtException', (error) => {
    console.error(`A plug-in threw an error that no hook waited for: ${messageOf(error)}`);
  });
}

export function pluginOf(bundle: ModuleBundle): Promise<Plugin> {
  if (plugins.size === 0) containPlugins();
  const plugin = plugins.get(bundle.digest) ?? importPlugin(bundle);
  plugins.set(bundle.digest, plugin);
  return plugin;
}

export async function* namePlugins(bundles: ModuleBundle[], _input: object, enter: Enter): AsyncIterable<string> {
  for (const bundle of bundles) {
    try {
      enter('page');
      yield (await pluginOf(bundle)).name;
    } catch (error) {
      throw error instanceof StepCrashed
        ? new Error(`${bundle.file} failed as it was loaded: ${error.message}.`)
        : error;
    }
  }
}
