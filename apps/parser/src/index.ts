export { loadPlugin, type LoadedPlugin } from './load-plugins.ts';
export { startParser, type ParserOptions } from './parser.ts';
