export type { Archive } from './archive.ts';
export { deleteSegments } from './delete-segments.ts';
export { deflatedMember, storedMember } from './gzip-member.ts';
export { openArchives, type Archives } from './open.ts';
export { isWorthDeflating, packSegment, unpackCapture } from './segment.ts';
export { newRecordId, recordsOf, serializeRecord, withTrueLength, type WarcRecord } from './warc-record.ts';
