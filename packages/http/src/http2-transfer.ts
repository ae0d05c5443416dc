import { STATUS_CODES, validateHeaderName, validateHeaderValue } from 'node:http';
import { constants, type ClientHttp2Stream, type IncomingHttpStatusHeader, type OutgoingHttpHeaders } from 'node:http2';
import { codeOf, isSafeMethod, type Header } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import { reset } from './dialer.ts';
import {
  BODY_CUT_SHORT,
  CONNECTION_RESET,
  failureOf,
  HTTP2_FAILED,
  STALE_CONNECTION,
  STREAM_REFUSED,
} from './failures.ts';
import type { Http2Connection } from './http2-connection.ts';
import { pairsOf, pathOf, type PreparedRequest, type Receiver, type Transfer } from './transfer.ts';

/** RFC 9113 §8.2.2 */
const CONNECTION_HEADERS = /^(?:connection|keep-alive|proxy-connection|te|transfer-encoding|upgrade|http2-settings)$/i;

export function isSentInHttp2([name]: Header): boolean {
  return !CONNECTION_HEADERS.test(name);
}

/** A request as a stream of an HTTP/2 connection. Throws if it has a header that may not be sent. */
export class Http2Transfer implements Transfer {
  readonly #prepared: PreparedRequest;
  readonly #connection: Http2Connection;
  readonly #stream: ClientHttp2Stream;
  #hasHead = false;
  #isWhole: boolean | undefined;
  #isClosed = false;

  constructor(prepared: PreparedRequest, receiver: Receiver, connection: Http2Connection) {
    this.#prepared = prepared;
    this.#connection = connection;
    const body = prepared.request.fromPage?.body;
    const stream = connection.session.request(fieldsOf(prepared), { endStream: !body?.length });
    this.#stream = stream;
    // Node ends a stream that was reset with NO_ERROR just as it ends a whole one. Only the order tells them apart:
    // END_STREAM is pushed while the stream is still open. http2.test.ts fails if that changes.
    const push = stream.push.bind(stream);
    stream.push = (chunk: Buffer | null) => {
      if (chunk === null) this.#isWhole ??= !stream.closed;
      return push(chunk);
    };
    const end = (error?: Error): void => {
      if (this.#isClosed) return;
      if (this.#hasHead && this.#isWhole && stream.readableLength === 0) receiver.onEnd();
      else receiver.onFailure(this.#failureOf(error ?? stream.errored));
    };
    const { counts } = connection.headers;
    counts.length = 0;
    stream.on('headers', () => counts.shift());
    stream.on('response', ({ ':status': status = 0 }: IncomingHttpStatusHeader, _flags: number, raw: string[]) => {
      this.#hasHead = true;
      if (counts.shift() !== raw.length / 2 && this.#canAskAgain()) return receiver.onFailure(HTTP2_FAILED);
      const headers = pairsOf(raw).filter(([name]) => !name.startsWith(':'));
      // HTTP/2 has no reason phrase, and some readers of WARC need one.
      receiver.onHead(
        { httpVersion: '2', status, statusText: STATUS_CODES[status] ?? '', headers },
        connection.address,
      );
      // Not sooner: Node emits 'response' a tick late, and a flowing stream would give its first data before that.
      stream.on('data', (chunk: Buffer) => receiver.onData(chunk));
    });
    stream.on('end', end).on('error', end).on('close', end);
    if (body?.length) stream.end(body);
  }

  get wasSent(): boolean {
    if (this.#hasHead) return true;
    const { id = Infinity, rstCode } = this.#stream;
    // RFC 9113 §8.7
    const isRefused = rstCode === constants.NGHTTP2_REFUSED_STREAM || rstCode === constants.NGHTTP2_HTTP_1_1_REQUIRED;
    return !isRefused && id <= this.#connection.lastStreamId;
  }

  close(): void {
    this.#isClosed = true;
    const { pool, route, fallback } = this.#prepared;
    const connection = this.#connection;
    const hasLeft = this.#hasHead && (!this.#prepared.request.fromPage?.body?.length || this.#stream.writableFinished);
    const isSound = hasLeft && this.#isWhole && connection.isOpen;
    if (isSound && !fallback.isBroken(route.key)) return pool.keepHttp2(route.key, connection);
    // RST_STREAM would only queue up behind a request that the network holds, and so could not keep it from the host.
    if (!hasLeft) reset(connection.socket);
    connection.destroy();
  }

  /** For a response that lacks a header. If the request cannot be repeated over HTTP/1.1, that is still the best there is. */
  #canAskAgain(): boolean {
    const { request, route, fallback } = this.#prepared;
    if (isSafeMethod(request.fromPage?.method)) return !fallback.isOnlyHttp2(route.key);
    fallback.recordFailure(route.key, HTTP2_FAILED);
    return false;
  }

  #failureOf(error: Error | null): FetchFailure {
    if (this.#hasHead) return BODY_CUT_SHORT;
    const { rstCode } = this.#stream;
    if (rstCode === constants.NGHTTP2_HTTP_1_1_REQUIRED) return HTTP2_FAILED;
    if (!this.wasSent) return STREAM_REFUSED;
    if (codeOf(error)?.startsWith('ERR_HTTP2_') || this.#connection.isOpen) return HTTP2_FAILED;
    const failure = error ? failureOf(error) : CONNECTION_RESET;
    if (failure !== CONNECTION_RESET || !this.#connection.isUsed) return failure;
    this.#prepared.pool.dropIdle(this.#prepared.route.key);
    return STALE_CONNECTION;
  }
}

function fieldsOf({ request, url, headers }: PreparedRequest): OutgoingHttpHeaders {
  const fields = new Map<string, string>();
  for (const [name, value] of [...headers.open, ...headers.secret].filter(isSentInHttp2)) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const key = name.toLowerCase() === 'host' ? ':authority' : name.toLowerCase();
    const earlier = fields.get(key);
    fields.set(key, earlier === undefined ? value : `${earlier}${key === 'cookie' ? ';' : ','} ${value}`);
  }
  fields.set(':method', request.fromPage?.method.toUpperCase() ?? 'GET').set(':path', pathOf(url));
  return Object.fromEntries(fields);
}
