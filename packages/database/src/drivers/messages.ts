// What a client (a process that found the data folder locked) and the lock's owner say to each other.
import type { Socket } from 'node:net';
import v8 from 'node:v8';
import type { Parameter } from '../database.ts';

/** `turn` acquires the owner's one connection, and `finish` releases it. Each request gets one reply. */
export type Request = { id: number } & (
  { kind: 'turn' } | { kind: 'query' | 'finish'; text: string; parameters: Parameter[] | undefined }
);

export type Reply =
  | { kind: 'rows'; id: number; rows: unknown[] }
  | { kind: 'error'; id: number; message: string; code: string | undefined; forUser: boolean }
  | { kind: 'heartbeat' };

const HEADER_BYTES = 4;

export function send(socket: Socket, message: Request | Reply): void {
  if (!socket.writable) return;
  const body = v8.serialize(message);
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32BE(body.length);
  socket.write(Buffer.concat([header, body]));
}

export function receive<Message extends Request | Reply>(socket: Socket, onMessage: (message: Message) => void): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let bodyBytes: number | undefined;
  socket.on('data', (chunk) => {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < (bodyBytes ?? HEADER_BYTES)) return;
    let rest = Buffer.concat(chunks);
    while (rest.length >= (bodyBytes ?? HEADER_BYTES)) {
      const part = rest.subarray(0, bodyBytes ?? HEADER_BYTES);
      rest = rest.subarray(part.length);
      if (bodyBytes !== undefined) onMessage(v8.deserialize(part));
      bodyBytes = bodyBytes === undefined ? part.readUInt32BE() : undefined;
    }
    chunks = [rest];
    buffered = rest.length;
  });
}
