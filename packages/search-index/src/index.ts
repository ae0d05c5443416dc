export { indexPages, unindexPages } from './index-pages.ts';
export { countPages, searchPages, type ResultCount, type Search, type SearchResults } from './search-pages.ts';
export { saveTexts, unindexedPages, type IndexedPage, type UnindexedPage } from './text-entries.ts';
export { upgradeSearchEntries } from './upgrade-entries.ts';
