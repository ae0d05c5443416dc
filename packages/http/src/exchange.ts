import type net from 'node:net';
import { TLSSocket } from 'node:tls';
import { headerValues, isSafeMethod, type Capture } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import { Body } from './body.ts';
import { failureOf, SEND_AGAIN, timeoutFailure } from './failures.ts';
import type { FetchResult } from './fetch-types.ts';
import { Http1Transfer } from './http1-transfer.ts';
import { Http2Connection } from './http2-connection.ts';
import { Http2Transfer, isSentInHttp2 } from './http2-transfer.ts';
import type { Head, PreparedRequest, Receiver, Transfer } from './transfer.ts';

interface Reply {
  head: Head;
  address: string | null;
  isWanted: boolean;
  maxSize: number;
  isKept: boolean;
  body: Body;
}

// An unwanted body is read to its end only while that is cheaper than a new connection.
const MAX_DRAINED_BYTES = 64 * 1024;
const MAX_DRAIN_TIME = 500;

/** One request and its response, within their limits of time and size. Calls `onResult` exactly once. */
export class Exchange implements Receiver {
  readonly #prepared: PreparedRequest;
  readonly #onResult: (result: FetchResult) => void;
  readonly #startedAt = new Date();
  readonly #deadline: NodeJS.Timeout;
  #drainLimit: NodeJS.Timeout | undefined;
  #dialing: AbortController | undefined;
  #transfer: Transfer;
  #reply: Reply | undefined;
  #hasEnded = false;

  constructor(prepared: PreparedRequest, onResult: (result: FetchResult) => void) {
    this.#prepared = prepared;
    this.#onResult = onResult;
    const { request, route, pool } = prepared;
    // An idle connection may be stale, and a POST may not be sent twice (RFC 9110 §9.2.2). So it gets a new one.
    if (!isSafeMethod(request.fromPage?.method)) pool.dropIdle(route.key);
    const idle = pool.takeHttp2(route.key);
    this.#transfer = idle ? this.#sendOn(idle) : new Http1Transfer(prepared, this, () => this.#dial());
    const { timeout } = request.settings;
    this.#deadline = setTimeout(() => {
      this.onFailure(timeoutFailure(this.#reply ? 'body' : this.#dialing ? 'connect' : 'response', timeout), 'time');
    }, timeout);
  }

  fail(failure: FetchFailure): void {
    this.#end({ failure: this.#mayHaveActed ? { ...failure, wasSent: true } : failure });
  }

  onHead(head: Head, address: string | undefined): void {
    if (this.#hasEnded) return;
    const { request, route } = this.#prepared;
    const { status, headers } = head;
    const isWanted = request.wantsBody(status, headers);
    const reply: Reply = {
      head,
      address: route.proxy ? null : (address ?? null),
      isWanted,
      maxSize: typeof request.maxSize === 'number' ? request.maxSize : request.maxSize(headers),
      isKept: isWanted || (request.keepsErrorBody === true && status >= 300),
      body: new Body(),
    };
    this.#reply = reply;
    if (isWanted) return;
    if (!reply.isKept && status !== 304 && Number(headerValues(headers, 'content-length')[0]) > MAX_DRAINED_BYTES) {
      return this.#succeed(reply);
    }
    this.#drainLimit = setTimeout(() => this.#succeed(reply, 'time'), MAX_DRAIN_TIME);
  }

  onData(chunk: Buffer): void {
    const reply = this.#reply;
    if (!reply || this.#hasEnded) return;
    reply.body.add(chunk);
    if (reply.body.size > (reply.isWanted ? reply.maxSize : MAX_DRAINED_BYTES)) this.#succeed(reply);
  }

  onEnd(): void {
    if (this.#reply) this.#succeed(this.#reply);
  }

  /** Fails the exchange, unless only an unwanted body was left to read. */
  onFailure(failure: FetchFailure, cutBy: Capture['cutBy'] = 'disconnect'): void {
    if (this.#hasEnded) return;
    if (this.#reply && !this.#reply.isWanted) this.#succeed(this.#reply, cutBy);
    else this.fail(this.#withFallback(failure));
  }

  get #mayHaveActed(): boolean {
    return !isSafeMethod(this.#prepared.request.fromPage?.method) && this.#transfer.wasSent;
  }

  /** The protocol is known only after the handshake. If it is HTTP/2, that takes over from the waiting request. */
  async #dial(): Promise<net.Socket> {
    const { dialer, route, url } = this.#prepared;
    this.#dialing = new AbortController();
    const socket = await dialer.dial(route, this.#dialing.signal);
    this.#dialing = undefined;
    if (!(socket instanceof TLSSocket) || socket.alpnProtocol !== 'h2') return socket;
    this.#transfer.close();
    try {
      this.#transfer = this.#sendOn(new Http2Connection(socket, url.origin));
    } catch (error) {
      this.fail(failureOf(error));
    }
    if (this.#hasEnded) socket.destroy();
    throw new Error('not an HTTP/1.1 connection');
  }

  #sendOn(connection: Http2Connection): Transfer {
    try {
      return new Http2Transfer(this.#prepared, this, connection);
    } catch (error) {
      connection.destroy();
      throw error;
    }
  }

  /** SEND_AGAIN in place of a failure that another connection or protocol may not have. */
  #withFallback(failure: FetchFailure): FetchFailure {
    const { route, pool, fallback } = this.#prepared;
    let isWorthRepeating = false;
    if (this.#transfer instanceof Http2Transfer) {
      isWorthRepeating = fallback.recordFailure(route.key, failure);
      if (fallback.isBroken(route.key)) pool.dropIdle(route.key);
    } else if (route.target.isSecure && !route.offersHttp2) {
      isWorthRepeating = fallback.recordFallbackFailure(route.key, failure);
    }
    return isWorthRepeating && !this.#mayHaveActed ? SEND_AGAIN : failure;
  }

  #succeed({ head, address, isWanted, isKept, body, maxSize: limit }: Reply, cutBy?: Capture['cutBy']): void {
    if (this.#hasEnded) return;
    const { request, url, route, headers, fallback } = this.#prepared;
    const isHttp2 = this.#transfer instanceof Http2Transfer;
    if (isHttp2) fallback.recordResponse(route.key);
    const setCookies = headerValues(head.headers, 'set-cookie');
    const maxSize = isWanted ? limit : Math.min(limit, MAX_DRAINED_BYTES);
    this.#end({
      capture: {
        url: request.url,
        fetchedAt: this.#startedAt.toISOString(),
        address,
        requestHeaders: isHttp2 ? headers.open.filter(isSentInHttp2) : headers.open,
        httpVersion: head.httpVersion,
        status: head.status,
        statusText: head.statusText,
        headers: head.headers,
        body: body.bytes(isKept ? maxSize : 0),
        truncated: isKept && (body.size > maxSize || cutBy !== undefined),
        ...(isKept && cutBy && { cutBy }),
      },
      cookiesChanged: setCookies.length > 0 && (request.cookies?.store(setCookies, url) ?? false),
    });
  }

  #end(result: FetchResult): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    clearTimeout(this.#deadline);
    clearTimeout(this.#drainLimit);
    this.#dialing?.abort();
    this.#transfer.close();
    this.#onResult(result);
  }
}
