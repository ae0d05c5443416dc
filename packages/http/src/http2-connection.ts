import http2 from 'node:http2';
import type net from 'node:net';
import { Duplex } from 'node:stream';
import { MAX_HEAD_BYTES } from './failures.ts';
import { HeaderCounter } from './header-counter.ts';

// The default of 64 KiB would cost a large body a round trip for each 64 KiB.
const WINDOW_SIZE = 8 * 1024 * 1024;
/** What a header adds to the size of its list, besides its name and value (RFC 9113 §6.5.2). */
const HEADER_OVERHEAD = 32;

/**
 * An HTTP/2 session that carries one stream at a time. So the host's limit on connections bounds its streams, and a
 * request that is given up can have its connection reset without harm to another.
 */
export class Http2Connection {
  readonly socket: net.Socket;
  readonly address: string | undefined;
  readonly session: http2.ClientHttp2Session;
  readonly headers = new HeaderCounter();
  isUsed = false;
  /** From a GOAWAY: the server acts on no later stream. */
  lastStreamId = Infinity;

  constructor(socket: net.Socket, origin: string) {
    this.socket = socket;
    this.address = socket.remoteAddress;
    this.session = http2.connect(origin, {
      createConnection: () => watched(socket, this.headers),
      maxHeaderListPairs: MAX_HEAD_BYTES / HEADER_OVERHEAD,
      settings: { enablePush: false, initialWindowSize: WINDOW_SIZE, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.session.setLocalWindowSize(WINDOW_SIZE);
    this.session.on('goaway', (_code, lastStreamId) => (this.lastStreamId = lastStreamId));
    // The stream is told too.
    this.session.on('error', () => {});
  }

  get isOpen(): boolean {
    return !this.session.closed && !this.session.destroyed && this.socket.writable;
  }

  /** The session by itself would wait for the server to close its side. */
  destroy(): void {
    this.session.destroy();
    this.socket.destroy();
  }
}

/** Given the socket itself, a session would read it natively, and no listener would see the bytes. */
function watched(socket: net.Socket, counter: HeaderCounter): Duplex {
  const stream = new Duplex({
    read() {},
    writev: (writes, done) => socket.write(Buffer.concat(writes.map(({ chunk }) => chunk as Buffer)), done),
    final: (done) => socket.end(done),
  });
  socket.on('data', (chunk: Buffer) => {
    counter.add(chunk);
    stream.push(chunk);
  });
  socket.on('error', (error) => stream.destroy(error)).on('close', () => stream.destroy());
  return stream.on('error', () => {}).on('close', () => socket.destroy());
}
