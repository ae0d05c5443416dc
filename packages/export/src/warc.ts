import { createHash } from 'node:crypto';
import {
  deflatedMember,
  isWorthDeflating,
  newRecordId,
  recordsOf,
  serializeRecord,
  storedMember,
  type WarcRecord,
} from '@crawlfleet/archive';
import { userAgentOf, VERSION, type Header } from '@crawlfleet/model';
import type { ExportOptions } from './options.ts';
import { captures, type Source } from './source.ts';

function digestOf(parts: Uint8Array[]): string {
  return `sha256:${parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')}`;
}

function serialize({ fields, block }: WarcRecord, more: Header[]): Uint8Array[] {
  return serializeRecord({ fields: [...fields, ...more, ['WARC-Block-Digest', digestOf(block)]], block });
}

function warcinfo({ crawl }: Source, id: string): WarcRecord {
  const lines = [
    `software: crawlfleet/${VERSION}`,
    'format: WARC File Format 1.1',
    `isPartOf: ${crawl.name}`,
    'robots: obey',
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
export async function* exportWarc(source: Source, { filter }: ExportOptions): AsyncIterable<Uint8Array> {
  const infoId = newRecordId();
  const info: Header = ['WARC-Warcinfo-ID', infoId];
  yield Buffer.concat(deflatedMember(serialize(warcinfo(source, infoId), [])));
  for await (const { capture } of captures(source, filter)) {
    const { request, response, conversion } = recordsOf(capture);
    const member = isWorthDeflating(capture) ? deflatedMember : storedMember;
    yield Buffer.concat([
      ...deflatedMember(serialize(request, [info])),
      ...member(serialize(response, [info, ['WARC-Payload-Digest', digestOf([capture.body])]])),
      ...(conversion ? deflatedMember(serialize(conversion, [info])) : []),
    ]);
  }
}
