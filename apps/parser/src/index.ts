export { loadPlugin, type LoadedPlugin } from '@crawlfleet/threads';
export { startParser, type ParserOptions } from './parser.ts';
export { prepareFullText } from './text-threads.ts';
