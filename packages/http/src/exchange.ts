import http from 'node:http';
import type net from 'node:net';
import type { Header } from '@crawlfleet/model';
import { got, Options, type Request } from 'got';
import { Body } from './body.ts';
import type { Dialer, Route } from './dialer.ts';
import {
  BODY_CUT_SHORT,
  CONNECTION_RESET,
  failureOf,
  MAX_HEAD_BYTES,
  NOT_HTTP,
  PROXY_AUTH,
  STALE_CONNECTION,
  timeoutFailure,
  type FetchFailure,
} from './failures.ts';
import type { FetchRequest, FetchResult } from './fetch-types.ts';
import type { Pool, PooledRequestOptions } from './pool.ts';
import type { RequestHeaders } from './request-headers.ts';

export interface Plan {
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
  body: Body;
}

// An unwanted body is read to its end only while that is cheaper than a new connection.
const MAX_DRAINED_BYTES = 64 * 1024;
const MAX_DRAIN_TIME = 500;

const GOT_OPTIONS = new Options({
  isStream: true,
  decompress: false,
  followRedirect: false,
  throwHttpErrors: false,
  retry: { limit: 0, methods: [], statusCodes: [], errorCodes: [] },
});
// got takes normalised options as a third argument, which its types leave out.
const startGot = got as unknown as (url: string, options: object, normalised: Options) => Request;
const noNativeOptions = (() => ({})) as Options['createNativeRequestOptions'];

/** One request and its response. Calls `onEnd` exactly once. */
export class Exchange {
  readonly #plan: Plan;
  readonly #onEnd: (result: FetchResult) => void;
  readonly #startedAt = new Date();
  readonly #deadline: NodeJS.Timeout;
  #drainLimit: NodeJS.Timeout | undefined;
  #dialing: AbortController | undefined;
  #stream: Request | undefined;
  #reply: Reply | undefined;
  #hasEnded = false;

  constructor(plan: Plan, onEnd: (result: FetchResult) => void) {
    this.#plan = plan;
    this.#onEnd = onEnd;
    const { timeout } = plan.request.settings;
    this.#deadline = setTimeout(() => {
      this.#breakOff(timeoutFailure(this.#reply ? 'body' : this.#dialing ? 'connect' : 'response', timeout));
    }, timeout);
    this.#send();
  }

  fail(failure: FetchFailure): void {
    this.#end({ failure });
  }

  #send(): void {
    const stream = startGot(this.#plan.request.url, { request: () => this.#open() }, GOT_OPTIONS);
    // #open builds its own. got's would be thrown away, and making them is a quarter of a request's CPU time.
    stream.options.createNativeRequestOptions = noNativeOptions;
    this.#stream = stream;
    stream.on('response', (response: http.IncomingMessage) => this.#receive(response));
    stream.on('error', (error) => this.#breakOff(this.#reply ? BODY_CUT_SHORT : failureOf(error)));
  }

  /** got has no option for lenient parsing, nor for a request line in a proxy's form. */
  #open(): http.ClientRequest {
    const { url, route, headers, pool } = this.#plan;
    const lines: string[] = [];
    for (const [name, value] of headers.open) lines.push(name, value);
    for (const [name, value] of headers.secret) lines.push(name, value);
    // `search` is empty for a bare `?`, which servers can tell from none.
    let path = url.href.slice(url.href.indexOf('/', 'https://'.length));
    if (route.proxy && !route.target.isSecure) {
      path = url.origin + path;
      if (route.proxy.authorization) lines.push('Proxy-Authorization', route.proxy.authorization);
    }
    const options: PooledRequestOptions = {
      agent: pool,
      routeKey: route.key,
      dial: () => this.#dial(),
      path,
      headers: lines,
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEAD_BYTES,
    };
    const request = http.request(options);
    request.maxHeadersCount = 0;
    let bytesBefore = 0;
    request.on('socket', (socket) => (bytesBefore = socket.bytesRead));
    request.on('upgrade', (_response, socket) => {
      socket.destroy();
      this.fail(NOT_HTTP);
    });
    // Heard here because got reports it later, when Node has already ended a body that has no length as if it were whole.
    request.on('error', (error) => {
      const wasStale = request.reusedSocket && request.socket?.bytesRead === bytesBefore;
      const failure = failureOf(error);
      // On a used connection, the junk may be the overflow of an earlier response whose length was wrong.
      this.#onError(
        failure === NOT_HTTP && request.reusedSocket ? { ...failure, kind: 'transient' } : failure,
        wasStale,
      );
    });
    return request;
  }

  async #dial(): Promise<net.Socket> {
    this.#dialing = new AbortController();
    const socket = await this.#plan.dialer.dial(this.#plan.route, this.#dialing.signal);
    this.#dialing = undefined;
    return socket;
  }

  #onError(failure: FetchFailure, wasStale: boolean): void {
    if (this.#hasEnded) return;
    if (this.#reply?.response.complete) {
      // Junk or a reset after the end of a response takes nothing from it.
      this.#read(this.#reply);
      this.#succeed(this.#reply);
    } else if (this.#reply) {
      this.#breakOff(BODY_CUT_SHORT);
    } else if (wasStale && failure === CONNECTION_RESET) {
      // The server closed an idle connection as the request left (RFC 9112 §9.3.1). Its others are as old.
      this.#plan.pool.dropIdle(this.#plan.route.key);
      this.fail(STALE_CONNECTION);
    } else {
      this.fail(failure);
    }
  }

  #receive(response: http.IncomingMessage): void {
    const { request, route } = this.#plan;
    if (response.statusCode === 407 && route.proxy && !route.target.isSecure) return this.fail(PROXY_AUTH);
    const headers = pairsOf(response.rawHeaders);
    const reply: Reply = {
      response,
      headers,
      address: route.proxy ? null : (response.socket.remoteAddress ?? null),
      isWanted: request.wantsBody(response.statusCode ?? 0, headers),
      body: new Body(),
    };
    this.#reply = reply;
    if (!reply.isWanted) {
      if (response.statusCode !== 304 && Number(response.headers['content-length']) > MAX_DRAINED_BYTES) {
        return this.#succeed(reply);
      }
      this.#drainLimit = setTimeout(() => this.#succeed(reply), MAX_DRAIN_TIME);
    }
    // Read at the source: passing each chunk through got's own stream adds cost and nothing else.
    response.on('readable', () => this.#read(reply));
    response.on('end', () => this.#succeed(reply));
  }

  #read(reply: Reply): void {
    const limit = reply.isWanted ? this.#plan.request.maxSize : MAX_DRAINED_BYTES;
    for (let chunk; !this.#hasEnded && (chunk = reply.response.read() as Buffer | null);) {
      reply.body.add(chunk);
      if (reply.body.size > limit) this.#succeed(reply);
    }
  }

  /** A body that nobody wants cannot spoil its response. */
  #breakOff(failure: FetchFailure): void {
    if (this.#reply && !this.#reply.isWanted) this.#succeed(this.#reply);
    else this.fail(failure);
  }

  #succeed({ response, headers, address, isWanted, body }: Reply): void {
    if (this.#hasEnded) return;
    const { request, url } = this.#plan;
    const setCookies = response.headers['set-cookie'];
    this.#end({
      capture: {
        url: request.url,
        fetchedAt: this.#startedAt.toISOString(),
        address,
        requestHeaders: this.#plan.headers.open,
        httpVersion: response.httpVersion,
        status: response.statusCode ?? 0,
        statusText: response.statusMessage ?? '',
        headers,
        body: body.bytes(isWanted ? request.maxSize : 0),
        truncated: isWanted && body.size > request.maxSize,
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
    if (!this.#reply?.response.readableEnded) this.#stream?.destroy();
    this.#onEnd(result);
  }
}

function pairsOf(rawHeaders: string[]): Header[] {
  const headers: Header[] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    headers.push([rawHeaders[index] ?? '', rawHeaders[index + 1] ?? '']);
  }
  return headers;
}
