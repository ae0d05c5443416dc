import type { Socket } from 'node:net';
import { codeOf, CrawlfleetError, messageOf } from '@crawlfleet/model';
import { ignore, type Connection } from './connection.ts';
import { receive, send, type Request } from './messages.ts';

const HEARTBEAT_MS = 1000;

/** A client that holds the connection and is idle for this many heartbeats is rolled back and disconnected. */
const MAX_IDLE_HEARTBEATS = 3;

/** Runs another process's statements. `connect` returns undefined once the owner is closing. */
export function serveClient(socket: Socket, connect: () => Promise<Connection | undefined>): void {
  let connection: Connection | undefined;
  let running = 0;
  // Counts heartbeats, not seconds, so that a stall of this process does not count as the client's idle time.
  let idleBeats = 0;
  const heartbeat = setInterval(() => {
    if (socket.writableLength === 0) send(socket, { kind: 'heartbeat' });
    if (connection && running === 0 && ++idleBeats > MAX_IDLE_HEARTBEATS) socket.destroy();
  }, HEARTBEAT_MS);

  function rollBack(): void {
    connection?.finish('rollback').catch(ignore);
    connection = undefined;
  }

  async function run(request: Request): Promise<unknown[] | undefined> {
    if (request.kind === 'turn') {
      connection = await connect();
      if (socket.destroyed) rollBack();
      return connection && [];
    }
    const current = connection;
    if (request.kind === 'finish') connection = undefined;
    return current?.[request.kind](request.text, request.parameters);
  }

  async function answer(request: Request): Promise<void> {
    const { id } = request;
    running++;
    try {
      const rows = await run(request);
      if (rows) send(socket, { kind: 'rows', id, rows });
    } catch (error) {
      const forUser = error instanceof CrawlfleetError;
      send(socket, { kind: 'error', id, message: messageOf(error), code: codeOf(error), forUser });
    } finally {
      running--;
      idleBeats = 0;
    }
  }

  receive<Request>(socket, (request) => void answer(request));
  socket.on('error', ignore).on('close', () => {
    clearInterval(heartbeat);
    rollBack();
  });
}
