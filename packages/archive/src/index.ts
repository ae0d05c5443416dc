export type { Archive } from './archive.ts';
export { deleteSegments } from './delete-segments.ts';
export { digestOf, exportedRecords, exportedWarcinfo } from './exported-records.ts';
export { openArchives, type Archives } from './open.ts';
export { packSegment, unpackCapture } from './segment.ts';
