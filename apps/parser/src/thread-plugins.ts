// Plug-ins within a parser's thread.
import {
  HOOKS,
  importPlugin,
  loadHookRunner,
  type HookCall,
  type ModuleBundle,
  type Plugin,
} from '@crawlfleet/content';
import { messageOf, type ParsedPage } from '@crawlfleet/model';
import type { Progress } from './progress.ts';
import type { Inspection } from './task.ts';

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

function pluginOf(bundle: ModuleBundle): Promise<Plugin> {
  if (plugins.size === 0) containPlugins();
  const plugin = plugins.get(bundle.digest) ?? importPlugin(bundle);
  plugins.set(bundle.digest, plugin);
  return plugin;
}

export function inspectPlugin(bundle: ModuleBundle): Promise<Inspection> {
  return pluginOf(bundle).then(
    ({ name }) => ({ name }),
    (error: unknown) => ({ fault: messageOf(error) }),
  );
}

export async function applyPlugin(
  bundle: ModuleBundle,
  page: ParsedPage,
  call: Omit<HookCall, 'onEnter'>,
  progress: Progress,
): Promise<ParsedPage> {
  const { runHooks, hookError } = await loadHookRunner();
  // Loading counts towards the first hook. Once that has crashed there is nothing left to call.
  const [first] = HOOKS;
  const crash = call.crashes[first];
  if (crash !== undefined) return { ...page, dataError: hookError(first, crash) };
  progress.enterHook(first);
  try {
    return await runHooks(await pluginOf(bundle), page, { ...call, onEnter: (hook) => progress.enterHook(hook) });
  } catch (error) {
    return { ...page, dataError: hookError('plug-in', messageOf(error)) };
  }
}
