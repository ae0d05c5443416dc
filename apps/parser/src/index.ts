export { startParser, type ParserOptions } from './parser.ts';
