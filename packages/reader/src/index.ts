export { decodeContent } from './content-coding.ts';
export { contentOf, decodePage } from './decode-page.ts';
export { readPage, type ReadSettings } from './read-page.ts';
export { collapseSpaces, cutText } from './text.ts';
export { TrapWatch, type Trap } from './traps.ts';
