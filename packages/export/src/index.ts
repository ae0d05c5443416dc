export { exportChunks, type ExportedChunk } from './chunks.ts';
export { DUPLICATE, findDuplicates, notCompared } from './duplicates/duplicates.ts';
export { exportFolder, exportStream } from './export.ts';
export { documentOf, type DocumentOptions, type FirecrawlDocument } from './firecrawl-document.ts';
export { jobDocumentOf } from './job-document.ts';
export { hasRowsAfter } from './follow.ts';
export { linksTo, selectLinks, type LinkSelection, type LinkWithIds } from './links.ts';
export { listingStream, parseListingOptions, pickColumns, type ListingInput, type ListingOptions } from './listing.ts';
export { parseExportOptions, type ExportInput, type ExportOptions, type RawExportInput } from './options.ts';
export { exportRows, itemsOfRow, type ExportedRow } from './rows.ts';
export { screenshotOf } from './screenshots.ts';
export { BYTES_MISSING, type PageNote, type Source } from './source.ts';
export { contentsOf, markdownOf, prepareExport } from './content.ts';
export { downloadNameOf } from './file-names.ts';
export {
  CHANGE_COLUMNS,
  changeAt,
  changeDetail,
  changesAfter,
  newestChanges,
  openChanges,
  readChanges,
  type ChangeDetail,
  type ChangesOptions,
  type ChangesPage,
} from './changes/log.ts';
