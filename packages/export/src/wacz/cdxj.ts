// The index of a WARC file: https://specs.webrecorder.net/cdxj/0.1.0/
import { gzipSync } from 'node:zlib';
import { digestOf } from '@crawlfleet/archive';
import type { WrittenResponse } from '@crawlfleet/threads';
import { postToGetUrl } from 'warcio/utils';

const BLOCK_LENGTH = 512 << 10;
/** As in warcio's own indexer. */
const MAX_BODY_IN_KEY = 4096;

/** The key under which ReplayWeb.page looks a URL up: `https://www.example.org/A?z&b` is `org,example)/a?b&z`. */
export function surtOf(url: string): string {
  const { hostname, port, pathname, search } = new URL(url.toLowerCase());
  const labels = hostname.replace(/^www\d*\./, '').split('.');
  const query = search && `?${search.slice(1).split('&').sort().join('&')}`;
  return `${labels.reverse().join(',')}${port && `:${port}`})${pathname}${query}`;
}

/** A viewer looks a POST up by a URL that has its method and body in the query. */
function lookupOf(url: string, sent: WrittenResponse['request']): { url: string; requestBody?: string } {
  if (!sent?.method) return { url };
  const { method, requestHeaders, requestBody } = sent;
  const request: Parameters<typeof postToGetUrl>[0] = {
    url,
    method,
    headers: new Map(requestHeaders),
    postData: requestBody,
  };
  postToGetUrl(request, MAX_BODY_IN_KEY);
  return request;
}

export function cdxjLine(response: WrittenResponse, filename: string): string {
  const { fetchedAt, status, mediaType, request, digest, span } = response;
  // A browser never asks for a hash route.
  const url = response.url.replace(/#.*/, '');
  const timestamp = fetchedAt.replace(/\D/g, '').slice(0, 14);
  const { url: key, requestBody } = lookupOf(url, request);
  const fields = {
    url,
    mime: mediaType ?? 'unk',
    status,
    digest,
    ...span,
    filename,
    method: request?.method,
    requestBody,
  };
  return `${surtOf(key)} ${timestamp} ${JSON.stringify(fields)}`;
}

/**
 * Sorted lines in gzipped blocks, and a summary with each block's first key and place. A viewer reads the summary, and
 * then only the blocks that it needs. pywb calls this a ZipNum index.
 */
export function blockIndex(
  lines: AsyncIterable<string>,
  filename: string,
): { blocks: AsyncIterable<Uint8Array>; summary: Iterable<string> } {
  const summary = [`!meta 0 ${JSON.stringify({ format: 'cdxj-gzip-1.0', filename })}\n`];
  async function* blocks(): AsyncIterable<Uint8Array> {
    let offset = 0;
    for await (const text of inBlocks(lines)) {
      const block = gzipSync(text);
      const place = JSON.stringify({ offset, length: block.length, digest: digestOf([block]) });
      // Through a buffer, since a slice of the text would keep all of it in memory.
      const key = Buffer.from(text.slice(0, text.indexOf(' {'))).toString();
      if (text) summary.push(`${key} ${place}\n`);
      offset += block.length;
      yield block;
    }
  }
  return { blocks: blocks(), summary };
}

/** No lines make one empty block, since a file of no bytes is not valid gzip. */
async function* inBlocks(lines: AsyncIterable<string>): AsyncIterable<string> {
  let text = '';
  for await (const line of lines) {
    if (text.length >= BLOCK_LENGTH) {
      yield text;
      text = '';
    }
    text += `${line}\n`;
  }
  yield text;
}
