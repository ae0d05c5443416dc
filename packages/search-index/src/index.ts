export type { Search } from './find-matches.ts';
export { indexPages, unindexPages } from './index-pages.ts';
export { countPages, searchPages, type ResultCount, type SearchResults } from './search-pages.ts';
export { saveTexts, unindexedPages } from './text-entries.ts';
