// Importing this is cheap: cheerio, Readability and esbuild are loaded when they are first needed.
export { checkExtract, extractFields } from './fields.ts';
export { bundleModule, importBundle, importModule, type ModuleBundle } from './modules.ts';
export { definePlugin, type FoundLink, type Plugin, type PluginLink, type PluginPage } from './plugins/plugin.ts';

export const loadMainContent = (): Promise<typeof import('./main-content.ts')> => import('./main-content.ts');
