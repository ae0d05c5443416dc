// Records as an export has them: with digests and without secrets, each in a gzip member of its own.
import { createHash } from 'node:crypto';
import { maskHeaders, type Capture, type Header } from '@crawlfleet/model';
import { deflatedMember, storedMember } from './gzip-member.ts';
import { isWorthDeflating } from './segment.ts';
import { newRecordId, recordsOf, serializeRecord, withTrueLength, type WarcRecord } from './warc-record.ts';

export function digestOf(parts: Uint8Array[]): string {
  return `sha256:${parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')}`;
}

function serialize({ fields, block }: WarcRecord, more: Header[]): Uint8Array[] {
  return serializeRecord({ fields: [...fields, ...more, ['WARC-Block-Digest', digestOf(block)]], block });
}

export function exportedWarcinfo(lines: string[]): { id: string; bytes: Uint8Array } {
  const id = newRecordId();
  const fields: Header[] = [
    ['WARC-Type', 'warcinfo'],
    ['WARC-Record-ID', id],
    ['WARC-Date', new Date().toISOString()],
    ['Content-Type', 'application/warc-fields'],
  ];
  const block = [Buffer.from(lines.map((line) => `${line}\r\n`).join(''))];
  return { id, bytes: Buffer.concat(deflatedMember(serialize({ fields, block }, []))) };
}

/** The members come in pieces to be joined. `digest` is the payload's. */
export function exportedRecords(
  stored: Capture,
  warcinfoId: string,
): { capture: Capture; digest: string; request: Uint8Array[]; response: Uint8Array[]; rendering: Uint8Array[] } {
  const info: Header = ['WARC-Warcinfo-ID', warcinfoId];
  const capture = {
    ...stored,
    headers: maskHeaders(stored.headers),
    requestHeaders: maskHeaders(stored.requestHeaders),
  };
  const { request, response, conversion, attachments } = recordsOf(withTrueLength(capture));
  const digest = digestOf([capture.body]);
  const member = isWorthDeflating(capture) ? deflatedMember : storedMember;
  const rendering = conversion ? [conversion, ...attachments] : attachments;
  return {
    capture,
    digest,
    // As in a segment, a request is too small to be worth a zlib stream.
    request: storedMember(serialize(request, [info])),
    response: member(serialize(response, [info, ['WARC-Payload-Digest', digest]])),
    rendering: rendering.flatMap((record) => deflatedMember(serialize(record, [info]))),
  };
}
