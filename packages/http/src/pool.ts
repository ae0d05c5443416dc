import http from 'node:http';
import type net from 'node:net';
import type { Duplex } from 'node:stream';
import { HeadRepair } from './head-repair.ts';
import type { Http2Connection } from './http2-connection.ts';

export interface PooledRequestOptions extends http.RequestOptions {
  routeKey: string;
  dial(): Promise<net.Socket>;
}

const MAX_IDLE_SOCKETS = 512;
// Longer than the longest automatic delay, so that a slowly crawled host keeps its connection.
const IDLE_TIMEOUT = 35_000;
const SWEEP_INTERVAL = 5000;

/** Idle connections of both protocols, by route. Node bounds them for each host; this bounds them over all hosts. */
export class Pool extends http.Agent {
  /** Oldest first. */
  readonly #idleSince = new Map<Duplex, number>();
  readonly #repairs = new WeakMap<Duplex, HeadRepair>();
  readonly #idleHttp2 = new Map<string, Http2Connection[]>();
  readonly #maxIdle: number;
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_INTERVAL).unref();

  constructor(maxIdle = MAX_IDLE_SOCKETS) {
    super({ keepAlive: true, keepAliveMsecs: IDLE_TIMEOUT });
    this.#maxIdle = maxIdle;
  }

  override getName(options: PooledRequestOptions): string {
    return options.routeKey;
  }

  override createConnection(
    options: PooledRequestOptions,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    options.dial().then(
      (socket) => {
        this.#repairs.set(socket, new HeadRepair(socket));
        socket.on('close', () => this.#idleSince.delete(socket));
        // Bytes that no request asked for, such as a 408 before closing, make the connection unusable.
        socket.on('data', () => this.#idleSince.has(socket) && this.#drop(socket));
        done(null, socket);
      },
      done as (error: Error) => void,
    );
  }

  override keepSocketAlive(socket: net.Socket): boolean {
    socket.unref();
    this.#idleSince.set(socket, performance.now());
    if (this.#idleSince.size > this.#maxIdle) this.#drop(this.#idleSince.keys().next().value ?? socket);
    return true;
  }

  override reuseSocket(socket: Duplex, request: http.ClientRequest): void {
    this.#idleSince.delete(socket);
    this.#repairs.get(socket)?.expectHead();
    super.reuseSocket(socket, request);
  }

  keepHttp2(routeKey: string, connection: Http2Connection): void {
    const { socket } = connection;
    if (!connection.isUsed) socket.once('close', () => this.#forgetHttp2(routeKey, connection));
    connection.isUsed = true;
    this.#idleHttp2.set(routeKey, [...(this.#idleHttp2.get(routeKey) ?? []), connection]);
    this.keepSocketAlive(socket);
  }

  takeHttp2(routeKey: string): Http2Connection | undefined {
    const connection = this.#idleHttp2.get(routeKey)?.findLast(({ isOpen }) => isOpen);
    if (connection) this.#forgetHttp2(routeKey, connection);
    connection?.socket.ref();
    return connection;
  }

  dropIdle(routeKey: string): void {
    for (const connection of this.#idleHttp2.get(routeKey) ?? []) connection.destroy();
    for (const socket of this.freeSockets[routeKey]?.slice() ?? []) this.#drop(socket);
  }

  override destroy(): void {
    clearInterval(this.#sweeper);
    for (const routeKey of this.#idleHttp2.keys()) this.dropIdle(routeKey);
    super.destroy();
  }

  #forgetHttp2(routeKey: string, connection: Http2Connection): void {
    this.#idleSince.delete(connection.socket);
    const others = this.#idleHttp2.get(routeKey)?.filter((other) => other !== connection) ?? [];
    if (others.length > 0) this.#idleHttp2.set(routeKey, others);
    else this.#idleHttp2.delete(routeKey);
  }

  #sweep(): void {
    for (const [socket, since] of this.#idleSince) {
      if (performance.now() - since < IDLE_TIMEOUT) return;
      this.#drop(socket);
    }
  }

  #drop(socket: Duplex): void {
    this.#idleSince.delete(socket);
    socket.destroy();
    // The way to leave the pool that http.Agent documents. Otherwise it could be handed out until its 'close' event.
    socket.emit('agentRemove');
  }
}
