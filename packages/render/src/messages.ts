// Requests and responses, between CDP's form and ours.
import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { headerValues, isXhtml, mediaTypeOf, type Header } from '@crawlfleet/model';
import type { Protocol } from 'devtools-protocol';
import type { PageRequest, PageResponse, RenderJob, RequestType } from './job.ts';

export type Response = Exclude<PageResponse, { refused: string }>;

const TYPES: Partial<Record<Protocol.Network.ResourceType, RequestType>> = {
  Script: 'script',
  Stylesheet: 'stylesheet',
  XHR: 'data',
  Fetch: 'data',
  Preflight: 'data',
  Image: 'image',
  Font: 'font',
  Media: 'media',
  TextTrack: 'media',
  Document: 'frame',
};

/** These describe bytes or a connection that the browser never sees, or would make it do more than show the page. */
const DROPPED_HEADERS =
  /^(content-(encoding|length|disposition)|transfer-encoding|alt-svc|strict-transport-security|clear-site-data|cross-origin-opener-policy|origin-agent-cluster|(accept|critical)-ch|www-authenticate|refresh|nel|report-to|reporting-endpoints)$/i;

/** Stands in for every image. If they failed, pages would remove them or put their own placeholder in `src`. */
export const BLANK_IMAGE: Response = {
  status: 200,
  headers: [
    ['Content-Type', 'image/gif'],
    ['Access-Control-Allow-Origin', '*'],
  ],
  body: Buffer.from('R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64'),
};

export const typeOf = (type: Protocol.Network.ResourceType = 'Other'): RequestType => TYPES[type] ?? 'other';

export function toRequest({ request, resourceType }: Protocol.Fetch.RequestPausedEvent): PageRequest {
  const parts = request.postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
  return {
    url: request.url,
    method: request.method,
    headers: Object.entries(request.headers),
    body: parts && Buffer.concat(parts),
    type: typeOf(resourceType),
  };
}

export function toFulfilment(
  requestId: string,
  { status, headers, body }: Response,
): Protocol.Fetch.FulfillRequestRequest {
  const lines = headers.filter(([name]) => !DROPPED_HEADERS.test(name)).map(([name, value]) => `${name}: ${value}`);
  return {
    requestId,
    responseCode: status,
    responsePhrase: STATUS_CODES[status] ?? 'Unknown',
    binaryResponseHeaders: Buffer.from(lines.join('\0'), 'latin1').toString('base64'),
    body: Buffer.from(body.buffer, body.byteOffset, body.byteLength).toString('base64'),
  };
}

const without = (headers: Header[], names: RegExp) => headers.filter(([name]) => !names.test(name));

/** Opened, as page/watch.ts opens those that scripts attach. */
const CLOSED_ROOT = /(<template\s[^<>]{0,200}?shadowrootmode=["']?)closed/gi;

/** The page itself, in UTF-8 whatever it says of itself. `job.cookies` are newer than those that it set. */
export function documentOf({ status, headers, html, cookies }: RenderJob): Response {
  const type = isXhtml(mediaTypeOf(headers).essence) ? 'application/xhtml+xml' : 'text/html';
  return {
    status,
    headers: [
      ...without(headers, /^(content-type|set-cookie|location)$/i),
      ['Content-Type', `${type}; charset=utf-8`],
      ...cookies.map((cookie): Header => ['Set-Cookie', cookie]),
    ],
    body: Buffer.from(html.replace(CLOSED_ROOT, '$1open')),
  };
}

/** A script or stylesheet inherits its page's charset, and the browser takes every page for UTF-8. */
export function withCharset(response: Response, type: RequestType, charset: string | undefined): Response {
  if (!charset || (type !== 'script' && type !== 'stylesheet')) return response;
  const [declared = type === 'script' ? 'text/javascript' : 'text/css'] = headerValues(
    response.headers,
    'content-type',
  );
  if (/charset=/i.test(declared) || isUtf8(response.body)) return response;
  const labelled: Header = ['Content-Type', `${declared}; charset=${charset}`];
  return { ...response, headers: [...without(response.headers, /^content-type$/i), labelled] };
}
