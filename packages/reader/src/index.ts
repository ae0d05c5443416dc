export { decodeContent } from './content-coding.ts';
export { contentOf, decodePage } from './decode-page.ts';
export { checkExtract } from './fields.ts';
export { readPage, type ReadSettings } from './read-page.ts';
export { TrapWatch, type Trap } from './traps.ts';
