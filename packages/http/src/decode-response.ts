import { formatSize, messageOf, type Capture } from '@crawlfleet/model';
import { decodeContent } from '@crawlfleet/reader';
import type { DecodedResult } from './response-cache.ts';

/** These describe the bytes on the wire, or the connection. */
const WIRE_HEADERS = /^(?:content-(?:encoding|length)|transfer-encoding|connection|keep-alive|alt-svc)$/i;

/** A whole, decoded response. One past the limit fails, since half a script is of no use. */
export function decodeResponse({ status, headers, body, truncated }: Capture, maxSize: number): DecodedResult {
  try {
    const content = truncated || body.length === 0 ? { bytes: body, truncated } : decodeContent(body, headers, maxSize);
    if (!content.truncated) {
      return { status, headers: headers.filter(([name]) => !WIRE_HEADERS.test(name)), body: content.bytes };
    }
    const message = `The response is larger than ${formatSize(maxSize)} (--max-size).`;
    return { failure: { kind: 'permanent', code: 'too_large', message } };
  } catch (error) {
    return { failure: { kind: 'permanent', code: 'bad_content_coding', message: messageOf(error) } };
  }
}
