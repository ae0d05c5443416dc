import { exportedRecords, unpackCapture } from '@crawlfleet/archive';
import { mediaTypeOf, messageOf, type Capture, type Span } from '@crawlfleet/model';

/** What an index of a WARC file needs of a response. */
export interface WrittenResponse extends Pick<Capture, 'url' | 'fetchedAt' | 'status'> {
  mediaType: string | null;
  /** Unless it is a GET. */
  request?: Pick<Capture, 'method' | 'requestHeaders' | 'requestBody'>;
  /** Of the payload. */
  digest: string;
  /** Where its record lies. */
  span: Span;
}

/** An error's class does not cross to another thread, so damage is a result. */
type WarcPart = { bytes: Uint8Array; responses: WrittenResponse[] } | { damage: string };

/** Makes a part of a WARC export from each list of stored captures. */
export async function* writeWarcParts(
  lists: Uint8Array[][],
  { warcinfoId }: { warcinfoId: string },
): AsyncIterable<WarcPart> {
  for (const list of lists) yield writePart(list, warcinfoId);
}

const sizeOf = (pieces: Uint8Array[]): number => pieces.reduce((sum, piece) => sum + piece.length, 0);

function writePart(list: Uint8Array[], warcinfoId: string): WarcPart {
  const members: Uint8Array[][] = [];
  const responses: WrittenResponse[] = [];
  let size = 0;
  for (const packed of list) {
    let stored: Capture;
    try {
      stored = unpackCapture(packed);
    } catch (error) {
      return { damage: messageOf(error) };
    }
    const { capture, digest, request, response, rendering } = exportedRecords(stored, warcinfoId);
    const { url, fetchedAt, status, headers, method, requestHeaders, requestBody } = capture;
    const span = { offset: size + sizeOf(request), length: sizeOf(response) };
    responses.push({
      url,
      fetchedAt,
      status,
      mediaType: mediaTypeOf(headers).essence,
      request: method ? { method, requestHeaders, requestBody } : undefined,
      digest,
      span,
    });
    members.push(request, response, rendering);
    size = span.offset + span.length + sizeOf(rendering);
  }
  return { bytes: Buffer.concat(members.flat(), size), responses };
}
