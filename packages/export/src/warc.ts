import { createHash } from 'node:crypto';
import {
  deflatedMember,
  isWorthDeflating,
  newRecordId,
  recordsOf,
  serializeRecord,
  storedMember,
  withTrueLength,
  type WarcRecord,
} from '@crawlfleet/archive';
import { maskHeaders, userAgentOf, VERSION, type Capture, type Header, type Span } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import type { ExportOptions } from './options.ts';
import { captures, responseOf, type Source } from './source.ts';

export interface WrittenResponse extends StoredRow {
  capture: Capture;
  /** Of the payload. */
  digest: string;
  /** Where its record lies in the export. */
  span: Span;
}

const sizeOf = (parts: Uint8Array[]): number => parts.reduce((sum, part) => sum + part.length, 0);

export function digestOf(parts: Uint8Array[]): string {
  return `sha256:${parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')}`;
}

function serialize({ fields, block }: WarcRecord, more: Header[]): Uint8Array[] {
  return serializeRecord({ fields: [...fields, ...more, ['WARC-Block-Digest', digestOf(block)]], block });
}

function warcinfo({ crawl }: Source, id: string): WarcRecord {
  const { ignoreRobots } = crawl.settings;
  const lines = [
    `software: crawlfleet/${VERSION}`,
    'format: WARC File Format 1.1',
    `isPartOf: ${crawl.name}`,
    ...(ignoreRobots.length > 0
      ? ['robots: ignore', `robots-ignored-on: ${ignoreRobots.join(' ')}`]
      : ['robots: obey']),
    `http-header-user-agent: ${userAgentOf(crawl.settings)}`,
  ];
  const fields: Header[] = [
    ['WARC-Type', 'warcinfo'],
    ['WARC-Record-ID', id],
    ['WARC-Date', new Date().toISOString()],
    ['Content-Type', 'application/warc-fields'],
  ];
  return { fields, block: [Buffer.from(lines.map((line) => `${line}\r\n`).join(''))] };
}

/** WARC 1.1, each record in a gzip member of its own. */
export async function* exportWarc(
  source: Source,
  { filter }: ExportOptions,
  onResponse?: (response: WrittenResponse) => Promise<void>,
): AsyncIterable<Uint8Array> {
  const infoId = newRecordId();
  const info: Header = ['WARC-Warcinfo-ID', infoId];
  const first = Buffer.concat(deflatedMember(serialize(warcinfo(source, infoId), [])));
  let written = first.length;
  yield first;
  for await (const stored of captures(source, filter, responseOf)) {
    const { headers, requestHeaders } = stored.capture;
    const capture = { ...stored.capture, headers: maskHeaders(headers), requestHeaders: maskHeaders(requestHeaders) };
    const { request, response, conversion, attachments } = recordsOf(withTrueLength(capture));
    const digest = digestOf([capture.body]);
    const member = isWorthDeflating(capture) ? deflatedMember : storedMember;
    const before = deflatedMember(serialize(request, [info]));
    const own = member(serialize(response, [info, ['WARC-Payload-Digest', digest]]));
    const after = [conversion ?? [], attachments].flat().flatMap((record) => deflatedMember(serialize(record, [info])));
    await onResponse?.({ ...stored, capture, digest, span: { offset: written + sizeOf(before), length: sizeOf(own) } });
    const bytes = Buffer.concat([...before, ...own, ...after]);
    written += bytes.length;
    yield bytes;
  }
}
