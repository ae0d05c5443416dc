export { exportFolder, exportStream } from './export.ts';
export { hasRowsAfter } from './follow.ts';
export { linksTo, selectLinks, type LinkSelection, type LinkWithIds } from './links.ts';
export { listingStream, parseListingOptions, pickColumns, type ListingInput, type ListingOptions } from './listing.ts';
export { parseExportOptions, type ExportInput, type ExportOptions, type RawExportInput } from './options.ts';
export { exportRows, type ExportedRow } from './rows.ts';
export { BYTES_MISSING, type PageNote, type Source } from './source.ts';
export { markdownOf } from './content.ts';
export { downloadNameOf } from './file-names.ts';
