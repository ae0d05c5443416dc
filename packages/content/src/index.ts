// Importing this is cheap: the parsers and esbuild are loaded when they are first needed.
export { checkContentSelectors, checkExtract, checkBrowserSelectors } from './check-selectors.ts';
export { bundleModule, importModule, type ModuleBundle } from './modules.ts';
export { importPlugin } from './plugins/load.ts';
export {
  definePlugin,
  type FoundLink,
  type Plugin,
  type PluginLink,
  type PluginPage,
  type PluginRequest,
} from './plugins/plugin.ts';
export type { ContentSettings, PageContent } from './document.ts';
export type { ExportedContent, WantedContent } from './exported-content.ts';
export type { Fingerprint } from './fingerprint.ts';
export type { ContentForm } from './main-content.ts';

export const loadDocuments = (): Promise<typeof import('./documents.ts')> => import('./documents.ts');
export type { FormOptions, FormRequest, FormValue, FormValues } from './forms/types.ts';
export type { Section } from './sections/sections.ts';
