// Importing this is cheap: the parsers and esbuild are loaded when they are first needed.
export { checkContentSelectors, checkWaitFor } from './check-selectors.ts';
export { checkExtract, extractFields } from './fields.ts';
export { bundleModule, importBundle, importModule, type ModuleBundle } from './modules.ts';
export { importPlugin } from './plugins/load.ts';
export {
  definePlugin,
  HOOKS,
  type HookName,
  type FoundLink,
  type Plugin,
  type PluginLink,
  type PluginPage,
} from './plugins/plugin.ts';
export type { ContentForm, ContentOptions, MainContent } from './main-content.ts';
export type { HookCall } from './plugins/run-hooks.ts';

export const loadHookRunner = (): Promise<typeof import('./plugins/run-hooks.ts')> => import('./plugins/run-hooks.ts');
export const loadMainContent = (): Promise<typeof import('./main-content.ts')> => import('./main-content.ts');
