import http from 'node:http';
import type net from 'node:net';
import { got, type Request } from 'got';
import { reset } from './dialer.ts';
import {
  BODY_CUT_SHORT,
  CONNECTION_RESET,
  failureOf,
  MAX_HEAD_BYTES,
  NOT_HTTP,
  proxyAuthFailureOf,
  STALE_CONNECTION,
} from './failures.ts';
import type { Route } from './fetch-types.ts';
import type { PooledRequestOptions } from './pool.ts';
import { pairsOf, pathOf, type PreparedRequest, type Receiver, type Transfer } from './transfer.ts';

// Redirects, retries and decompression are steps of the crawl. The lists are empty because got copies them per request.
const singleRequests = got.extend({
  decompress: false,
  followRedirect: false,
  throwHttpErrors: false,
  retry: { limit: 0, methods: [], statusCodes: [], errorCodes: [] },
});

/** A request over HTTP/1.1, on an idle connection or else on the one that `dial` gives. */
export class Http1Transfer implements Transfer {
  readonly #prepared: PreparedRequest;
  readonly #receiver: Receiver;
  readonly #stream: Request;
  #request: http.ClientRequest | undefined;
  #response: http.IncomingMessage | undefined;
  #isClosed = false;

  constructor(prepared: PreparedRequest, receiver: Receiver, dial: () => Promise<net.Socket>) {
    this.#prepared = prepared;
    this.#receiver = receiver;
    this.#stream = singleRequests
      .stream(prepared.request.url, {
        request: () => new Promise<http.IncomingMessage>((resolve) => this.#send(dial, resolve)),
      })
      .on('data', (chunk: Buffer) => receiver.onData(chunk))
      .on('end', () => receiver.onEnd())
      .on('error', (error) => this.#onError(error));
  }

  get wasSent(): boolean {
    return Boolean(this.#request?.socket);
  }

  close(): void {
    this.#isClosed = true;
    if (this.#response?.readableEnded) return;
    if (this.#response || !this.#request?.socket) return this.#destroy();
    // A request that is held up by the network must not reach the host after we have given up, and begun its delay.
    reset(this.#request.socket);
    // After a reset, a TLS socket closes synchronously. Inside the request's 'error' event, Node would then free its
    // parser twice, and later give that to two connections at once.
    process.nextTick(() => this.#destroy());
  }

  #destroy(): void {
    this.#stream.destroy();
    this.#request?.destroy();
  }

  /**
   * got's `request` option, since it has none for lenient parsing or for a request line in a proxy's form. got is given
   * the response, not the request: on a request's error it drops the unread body, even when the response is complete.
   * The option allows either. Given the request, got loses all three pages in client.test.ts that have junk after them.
   * It also saves no CPU: about 0.6 ms a request either way, by process.cpuUsage over 4,000 requests on loopback.
   */
  #send(dial: () => Promise<net.Socket>, onResponse: (response: http.IncomingMessage) => void): void {
    const { url, route, headers, pool } = this.#prepared;
    const { fromPage } = this.#prepared.request;
    const lines: string[] = [];
    for (const [name, value] of headers.open) lines.push(name, value);
    for (const [name, value] of headers.secret) lines.push(name, value);
    let path = pathOf(url);
    if (route.proxy && !isTunnelled(route)) {
      path = url.origin + path;
      if (route.proxy.authorization) lines.push('Proxy-Authorization', route.proxy.authorization);
    }
    const options: PooledRequestOptions = {
      agent: pool,
      routeKey: route.key,
      dial,
      method: fromPage?.method,
      path,
      headers: lines,
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEAD_BYTES,
    };
    const request = http.request(options, (response) => {
      this.#receive(response);
      onResponse(response);
    });
    this.#request = request;
    request.maxHeadersCount = 0;
    let bytesBefore = 0;
    request.on('socket', (socket) => (bytesBefore = socket.bytesRead));
    request.on('upgrade', (_response, socket) => {
      socket.destroy();
      this.#receiver.onFailure(NOT_HTTP);
    });
    request.on('error', (error) => {
      // Junk or a reset after the end of a response does not spoil it: the stream still ends normally.
      if (!this.#response?.complete) this.#onError(error, request.socket?.bytesRead === bytesBefore);
    });
    request.end(fromPage?.body);
  }

  #receive(response: http.IncomingMessage): void {
    const { route } = this.#prepared;
    const { httpVersion, statusCode: status = 0, statusMessage, rawHeaders, socket } = response;
    const refusal = route.proxy && !isTunnelled(route) && proxyAuthFailureOf(status, response.headers);
    if (refusal) return this.#receiver.onFailure(refusal);
    this.#response = response;
    const statusText = statusMessage || (http.STATUS_CODES[status] ?? '');
    this.#receiver.onHead({ httpVersion, status, statusText, headers: pairsOf(rawHeaders) }, socket.remoteAddress);
  }

  #onError(error: Error, wasSilent = false): void {
    if (this.#isClosed) return;
    const failure = this.#response ? BODY_CUT_SHORT : failureOf(error);
    const wasUsed = this.#request?.reusedSocket;
    if (wasUsed && wasSilent && failure === CONNECTION_RESET) {
      // The server closed an idle connection as the request left (RFC 9112 §9.3.1), and probably the other idle ones.
      this.#prepared.pool.dropIdle(this.#prepared.route.key);
      this.#receiver.onFailure(STALE_CONNECTION);
    } else {
      // On a used connection, the junk may be the overflow of an earlier response whose length was wrong.
      this.#receiver.onFailure(wasUsed && failure === NOT_HTTP ? { ...failure, kind: 'transient' } : failure);
    }
  }
}

function isTunnelled({ proxy, target }: Route): boolean {
  return target.isSecure || Boolean(proxy?.socks);
}
