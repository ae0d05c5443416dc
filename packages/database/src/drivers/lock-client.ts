import type { Socket } from 'node:net';
import { Mutex } from 'async-mutex';
import { CrawlfleetError, UnavailableError } from '@crawlfleet/model';
import type { Parameter } from '../database.ts';
import { ignore, type Connection, type Driver } from './connection.ts';
import { receive, send, type Reply, type Request } from './messages.ts';

/** The lock's owner exited, or closed this client's socket. */
export class OwnerLeftError extends UnavailableError {}

/** An owner sends a heartbeat each second. */
const MAX_SILENT_SECONDS = 15;

/** The database of the process that holds the folder's lock. */
export function connectToOwner(socket: Socket, dataDir: string): Driver {
  const waiting = new Map<number, { resolve(rows: unknown[]): void; reject(error: Error): void }>();
  const owner = `The crawlfleet process that has ${dataDir} open`;
  let lastId = 0;
  let lost: Error | undefined;

  let silentSeconds = 0;
  const watchdog = setInterval(() => {
    if (waiting.size === 0 || ++silentSeconds < MAX_SILENT_SECONDS) return;
    lose(
      new UnavailableError('database_unavailable', `${owner} does not answer: if it is suspended, resume or end it.`),
    );
  }, 1000);

  function lose(error: Error): void {
    lost ??= error;
    clearInterval(watchdog);
    socket.destroy();
    for (const pending of waiting.values()) pending.reject(lost);
  }

  function ask<Result>(request: Request): Promise<Result[]> {
    if (lost) return Promise.reject(lost);
    send(socket, request);
    return new Promise((resolve, reject) =>
      waiting.set(request.id, { resolve: (rows) => resolve(rows as Result[]), reject }),
    );
  }

  receive<Reply>(socket, (reply) => {
    silentSeconds = 0;
    if (reply.kind === 'heartbeat') return;
    const pending = waiting.get(reply.id);
    waiting.delete(reply.id);
    if (reply.kind === 'rows') pending?.resolve(reply.rows);
    else if (reply.forUser) pending?.reject(new CrawlfleetError(reply.code ?? '', reply.message));
    else pending?.reject(Object.assign(new Error(reply.message), { code: reply.code }));
  });
  socket.on('error', ignore);
  socket.on('close', () => lose(new OwnerLeftError('database_unavailable', `${owner} broke off a transaction.`)));

  const mutex = new Mutex();
  return {
    async connect(): Promise<Connection> {
      const release = await mutex.acquire();
      await ask({ kind: 'turn', id: ++lastId }).catch((error: unknown) => {
        release();
        throw error;
      });
      const finish = <Result>(text: string, parameters?: Parameter[]): Promise<Result[]> =>
        ask<Result>({ kind: 'finish', id: ++lastId, text, parameters }).finally(release);
      return {
        query: (text, parameters) => ask({ kind: 'query', id: ++lastId, text, parameters }),
        finish,
        release: () => void finish('').catch(ignore),
      };
    },
    async close() {
      await mutex.runExclusive(() => socket.destroy());
    },
  };
}
