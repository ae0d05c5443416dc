import { CrawlfleetError, messageOf, type Capture, type Span } from '@crawlfleet/model';
import { deflatedMember, readMember, storedMember } from './gzip-member.ts';
import { captureOf, recordsOf, serializeRecord } from './warc-record.ts';

// Setting up a zlib stream costs more than it saves on a body this small.
const MIN_DEFLATED_BODY = 1024;
const COMPRESSING_CODING = /gzip|deflate|br|zstd|compress/i;
const COMPRESSED_TYPE = /^\s*(?:image\/(?!svg|bmp)|video\/|audio\/|font\/woff|application\/(?:x-)?(?:g?zip|pdf))/i;

/** A .warc.gz with a request and a response record for each capture, and those of its rendering. A span covers them all. */
export function packSegment(captures: Capture[]): { bytes: Uint8Array; spans: Span[] } {
  const pieces: Uint8Array[] = [];
  const spans: Span[] = [];
  let end = 0;
  for (const capture of captures) {
    const offset = end;
    for (const piece of packCapture(capture)) {
      pieces.push(piece);
      end += piece.length;
    }
    spans.push({ offset, length: end - offset });
  }
  return { bytes: Buffer.concat(pieces, end), spans };
}

function packCapture(capture: Capture): Uint8Array[] {
  const { request, response, conversion, metadata, attachments } = recordsOf(capture);
  const responseMember = isWorthDeflating(capture) ? deflatedMember : storedMember;
  return [
    ...storedMember(serializeRecord(request)),
    ...responseMember(serializeRecord(response)),
    ...[conversion, metadata].flatMap((record) => (record ? deflatedMember(serializeRecord(record)) : [])),
    ...attachments.flatMap((record) => deflatedMember(serializeRecord(record))),
  ];
}

export function isWorthDeflating({ body, headers }: Capture): boolean {
  if (body.length < MIN_DEFLATED_BODY) return false;
  return !headers.some(([name, value]) => {
    const lowerCaseName = name.toLowerCase();
    if (lowerCaseName === 'content-encoding') return COMPRESSING_CODING.test(value);
    return lowerCaseName === 'content-type' && COMPRESSED_TYPE.test(value);
  });
}

/** Reads the bytes of one span. The body may be a view of them. */
export function unpackCapture(bytes: Uint8Array): Capture {
  try {
    const request = readMember(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    const members = [readMember(request.rest)];
    for (let rest; (rest = members.at(-1)!.rest).length > 0;) members.push(readMember(rest));
    const contents = members.map(({ content }) => content);
    return captureOf(request.content, contents.length === 1 ? contents[0]! : Buffer.concat(contents));
  } catch (cause) {
    throw new CrawlfleetError('segment_damaged', `The stored bytes are damaged (${messageOf(cause)}).`, { cause });
  }
}
