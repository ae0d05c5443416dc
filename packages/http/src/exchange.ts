import http from 'node:http';
import type net from 'node:net';
import { got, type Request } from 'got';
import { isSafeMethod, type Capture, type Header } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import { Body } from './body.ts';
import { reset, type Dialer } from './dialer.ts';
import {
  BODY_CUT_SHORT,
  CONNECTION_RESET,
  failureOf,
  MAX_HEAD_BYTES,
  NOT_HTTP,
  PROXY_AUTH,
  STALE_CONNECTION,
  timeoutFailure,
} from './failures.ts';
import type { FetchRequest, FetchResult, Route } from './fetch-types.ts';
import type { Pool, PooledRequestOptions } from './pool.ts';
import type { RequestHeaders } from './request-headers.ts';

export interface PreparedRequest {
  request: FetchRequest;
  url: URL;
  route: Route;
  headers: RequestHeaders;
  pool: Pool;
  dialer: Dialer;
}

interface Reply {
  response: http.IncomingMessage;
  headers: Header[];
  address: string | null;
  isWanted: boolean;
  isKept: boolean;
  body: Body;
}

// An unwanted body is read to its end only while that is cheaper than a new connection.
const MAX_DRAINED_BYTES = 64 * 1024;
const MAX_DRAIN_TIME = 500;

// Redirects, retries and decompression are steps of the crawl. The lists are empty because got copies them per request.
const singleRequests = got.extend({
  decompress: false,
  followRedirect: false,
  throwHttpErrors: false,
  retry: { limit: 0, methods: [], statusCodes: [], errorCodes: [] },
});

/** One request and its response. Calls `onEnd` exactly once. */
export class Exchange {
  readonly #prepared: PreparedRequest;
  readonly #onEnd: (result: FetchResult) => void;
  readonly #startedAt = new Date();
  readonly #deadline: NodeJS.Timeout;
  #drainLimit: NodeJS.Timeout | undefined;
  #dialing: AbortController | undefined;
  readonly #stream: Request;
  #request: http.ClientRequest | undefined;
  #reply: Reply | undefined;
  #hasEnded = false;

  constructor(prepared: PreparedRequest, onEnd: (result: FetchResult) => void) {
    this.#prepared = prepared;
    this.#onEnd = onEnd;
    const { timeout } = prepared.request.settings;
    this.#deadline = setTimeout(() => {
      this.#interrupt(timeoutFailure(this.#reply ? 'body' : this.#dialing ? 'connect' : 'response', timeout), 'time');
    }, timeout);
    this.#stream = singleRequests
      .stream(prepared.request.url, {
        request: () => new Promise<http.IncomingMessage>((resolve) => this.#send(resolve)),
      })
      .on('data', (chunk: Buffer) => this.#addToBody(chunk))
      .on('end', () => this.#reply && this.#succeed(this.#reply))
      .on('error', (error) => this.#interrupt(this.#reply ? BODY_CUT_SHORT : failureOf(error)));
  }

  fail(failure: FetchFailure): void {
    const wasSent = !isSafeMethod(this.#prepared.request.fromPage?.method) && Boolean(this.#request?.socket);
    this.#end({ failure: wasSent ? { ...failure, wasSent } : failure });
  }

  /**
   * got's `request` option, since it has none for lenient parsing or for a request line in a proxy's form. got is given
   * the response, not the request: on a request's error it drops the unread body, even when the response is complete.
   * The option allows either. Given the request, got loses all three pages in client.test.ts that have junk after them.
   * It also saves no CPU: about 0.6 ms a request either way, by process.cpuUsage over 4,000 requests on loopback.
   */
  #send(onResponse: (response: http.IncomingMessage) => void): void {
    const { url, route, headers, pool } = this.#prepared;
    const { fromPage } = this.#prepared.request;
    const lines: string[] = [];
    for (const [name, value] of headers.open) lines.push(name, value);
    for (const [name, value] of headers.secret) lines.push(name, value);
    // `search` is empty for a bare `?`, which servers can tell from none.
    let path = url.href.slice(url.href.indexOf('/', 'https://'.length)).replace(/#.*/, '');
    if (route.proxy && !isTunnelled(route)) {
      path = url.origin + path;
      if (route.proxy.authorization) lines.push('Proxy-Authorization', route.proxy.authorization);
    }
    const options: PooledRequestOptions = {
      agent: pool,
      routeKey: route.key,
      dial: () => this.#dial(),
      method: fromPage?.method,
      path,
      headers: lines,
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEAD_BYTES,
    };
    // An idle connection may be stale, and a POST may not be sent twice (RFC 9110 §9.2.2). So it gets a new one.
    if (!isSafeMethod(fromPage?.method)) pool.dropIdle(route.key);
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
      this.fail(NOT_HTTP);
    });
    request.on('error', (error) => {
      const wasStale = request.reusedSocket && request.socket?.bytesRead === bytesBefore;
      const failure = failureOf(error);
      // On a used connection, the junk may be the overflow of an earlier response whose length was wrong.
      this.#onError(
        failure === NOT_HTTP && request.reusedSocket ? { ...failure, kind: 'transient' } : failure,
        wasStale,
      );
    });
    request.end(fromPage?.body);
  }

  async #dial(): Promise<net.Socket> {
    this.#dialing = new AbortController();
    const socket = await this.#prepared.dialer.dial(this.#prepared.route, this.#dialing.signal);
    this.#dialing = undefined;
    return socket;
  }

  #onError(failure: FetchFailure, wasStale: boolean): void {
    // Junk or a reset after the end of a response does not spoil it: the stream still ends normally.
    if (this.#hasEnded || this.#reply?.response.complete) return;
    if (this.#reply) {
      this.#interrupt(BODY_CUT_SHORT);
    } else if (wasStale && failure === CONNECTION_RESET) {
      // The server closed an idle connection as the request left (RFC 9112 §9.3.1), and probably the other idle ones.
      this.#prepared.pool.dropIdle(this.#prepared.route.key);
      this.fail(STALE_CONNECTION);
    } else {
      this.fail(failure);
    }
  }

  #receive(response: http.IncomingMessage): void {
    const { request, route } = this.#prepared;
    if (response.statusCode === 407 && route.proxy && !isTunnelled(route)) return this.fail(PROXY_AUTH);
    const headers = pairsOf(response.rawHeaders);
    const status = response.statusCode ?? 0;
    const isWanted = request.wantsBody(status, headers);
    const reply: Reply = {
      response,
      headers,
      address: route.proxy ? null : (response.socket.remoteAddress ?? null),
      isWanted,
      isKept: isWanted || (request.keepsErrorBody === true && status >= 300),
      body: new Body(),
    };
    this.#reply = reply;
    if (isWanted) return;
    if (!reply.isKept && status !== 304 && Number(response.headers['content-length']) > MAX_DRAINED_BYTES) {
      return this.#succeed(reply);
    }
    this.#drainLimit = setTimeout(() => this.#succeed(reply, 'time'), MAX_DRAIN_TIME);
  }

  #addToBody(chunk: Buffer): void {
    const reply = this.#reply;
    if (!reply || this.#hasEnded) return;
    reply.body.add(chunk);
    if (reply.body.size > (reply.isWanted ? this.#prepared.request.maxSize : MAX_DRAINED_BYTES)) this.#succeed(reply);
  }

  /** Fails the exchange, unless only an unwanted body was left to read. */
  #interrupt(failure: FetchFailure, cutBy: Capture['cutBy'] = 'disconnect'): void {
    if (this.#reply && !this.#reply.isWanted) this.#succeed(this.#reply, cutBy);
    else this.fail(failure);
  }

  #succeed({ response, headers, address, isWanted, isKept, body }: Reply, cutBy?: Capture['cutBy']): void {
    if (this.#hasEnded) return;
    const { request, url } = this.#prepared;
    const setCookies = response.headers['set-cookie'];
    const maxSize = isWanted ? request.maxSize : Math.min(request.maxSize, MAX_DRAINED_BYTES);
    this.#end({
      capture: {
        url: request.url,
        fetchedAt: this.#startedAt.toISOString(),
        address,
        requestHeaders: this.#prepared.headers.open,
        httpVersion: response.httpVersion,
        status: response.statusCode ?? 0,
        statusText: response.statusMessage ?? '',
        headers,
        body: body.bytes(isKept ? maxSize : 0),
        truncated: isKept && (body.size > maxSize || cutBy !== undefined),
        ...(isKept && cutBy && { cutBy }),
      },
      cookiesChanged: (setCookies && request.cookies?.store(setCookies, url)) ?? false,
    });
  }

  #end(result: FetchResult): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    clearTimeout(this.#deadline);
    clearTimeout(this.#drainLimit);
    this.#dialing?.abort();
    // A request that is held up by the network must not reach the host after we have given up, and begun its delay.
    if (!this.#reply && this.#request?.socket) reset(this.#request.socket);
    // A response that was read to its end leaves its connection to the pool.
    if (!this.#reply?.response.readableEnded) {
      this.#stream.destroy();
      this.#request?.destroy();
    }
    this.#onEnd(result);
  }
}

function isTunnelled({ proxy, target }: Route): boolean {
  return target.isSecure || Boolean(proxy?.socks);
}

function pairsOf(rawHeaders: string[]): Header[] {
  const headers: Header[] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    headers.push([rawHeaders[index] ?? '', rawHeaders[index + 1] ?? '']);
  }
  return headers;
}
