import type { Capture, Header } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import type { Dialer } from './dialer.ts';
import type { FetchRequest, Route } from './fetch-types.ts';
import type { Http2Fallback } from './http2-fallback.ts';
import type { Pool } from './pool.ts';
import type { RequestHeaders } from './request-headers.ts';

export interface PreparedRequest {
  request: FetchRequest;
  url: URL;
  route: Route;
  headers: RequestHeaders;
  pool: Pool;
  dialer: Dialer;
  fallback: Http2Fallback;
}

export type Head = Pick<Capture, 'httpVersion' | 'status' | 'statusText' | 'headers'>;

/** Told of a response as it arrives. Calls may go on after the end or a failure, and then mean nothing. */
export interface Receiver {
  onHead(head: Head, address: string | undefined): void;
  onData(chunk: Buffer): void;
  /** The body is whole. */
  onEnd(): void;
  onFailure(failure: FetchFailure): void;
}

/** A request on its way, in either version of HTTP. */
export interface Transfer {
  /** The server may have acted on it. */
  readonly wasSent: boolean;
  /** Leaves the connection to the pool if the response was read to its end, and otherwise closes it. */
  close(): void;
}

/** `search` is empty for a bare `?`, which servers can tell from none. */
export function pathOf({ href }: URL): string {
  return href.slice(href.indexOf('/', 'https://'.length)).replace(/#.*/, '');
}

export function pairsOf(rawHeaders: string[]): Header[] {
  const headers: Header[] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    headers.push([rawHeaders[index] ?? '', rawHeaders[index + 1] ?? '']);
  }
  return headers;
}
