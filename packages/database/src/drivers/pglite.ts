import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { Mutex } from 'async-mutex';
import { builtFile, codeOf, CrawlfleetError, messageOf } from '@crawlfleet/model';
import type { Parameter } from '../database.ts';
import { SCHEMA_VERSION } from '../migrations/index.ts';
import { ignore, type Connection, type Driver } from './connection.ts';
import { diskFull, isDiskFull } from './disk-full.ts';

/** The database is read-only just while its disk is full: see `reserve.ts`. */
const READ_ONLY = '25006';

/**
 * PGlite in its own thread. It has one session, so one connection is in use at a time.
 * `prepareFolder` runs while the thread loads Postgres.
 */
export async function startPglite(folder: string, prepareFolder?: () => Promise<void>): Promise<Driver> {
  const workerData = { folder, schemaVersion: SCHEMA_VERSION };
  const thread = new Worker(builtFile('pglite-thread.js'), { workerData, execArgv: [] });
  const exited = new Promise((resolve) => thread.once('exit', resolve));
  let failure: CrawlfleetError | undefined;
  // The thread may fail before pg listens.
  const socket = socketTo(thread).on('error', ignore);
  function fail(error: unknown): void {
    failure = isDiskFull(error)
      ? diskFull(folder)
      : new CrawlfleetError('database_failed', `The database in ${folder} stopped: ${messageOf(error)}.`);
    socket.destroy(failure);
  }
  thread.on('error', fail);
  thread.on('message', (answer: Uint8Array | string) =>
    typeof answer === 'string' ? fail(new Error(answer)) : socket.push(answer),
  );

  try {
    await prepareFolder?.();
  } catch (error) {
    await thread.terminate();
    throw error;
  }
  thread.postMessage('open');

  // Loaded while Postgres starts.
  const [{ default: pg }, { CLIENT_OPTIONS, sessionOver }] = await Promise.all([import('pg'), import('./session.ts')]);
  if (failure) throw failure;
  const client = new pg.Client({
    ...CLIENT_OPTIONS,
    stream: () => socket,
    user: 'postgres',
    database: 'postgres',
    ssl: false,
  });
  client.on('error', ignore);
  await client.connect();
  const session = sessionOver(client);
  const explain = (error: unknown): Promise<never> =>
    Promise.reject(failure ?? (isDiskFull(error) || codeOf(error) === READ_ONLY ? diskFull(folder) : error));
  const query = <Result>(text: string, parameters?: Parameter[]): Promise<Result[]> =>
    session.query<Result>(text, parameters).catch(explain);

  const mutex = new Mutex();
  async function connect(): Promise<Connection> {
    const release = await mutex.acquire();
    // Between connections, tables that have grown are analysed, which renews the plans that use them.
    session.keepPlans();
    return {
      query,
      release,
      finish(text, parameters) {
        // The thread answers in order, so the next connection need not wait for this answer.
        release();
        return query(text, parameters);
      },
    };
  }

  return {
    connect,
    async close() {
      await (await connect()).finish('').catch(ignore);
      thread.postMessage('close');
      await exited;
    },
  };
}

/** As much of a socket as pg uses. pg writes each request in one piece. */
function socketTo(thread: Worker): Duplex {
  const socket = new Duplex({
    read: ignore,
    writev(writes, done) {
      const request = new Uint8Array(writes.reduce((sum, { chunk }) => sum + chunk.length, 0));
      let offset = 0;
      for (const { chunk } of writes) {
        request.set(chunk, offset);
        offset += chunk.length;
      }
      thread.postMessage(request, [request.buffer]);
      done();
    },
  });
  return Object.assign(socket, { setNoDelay: ignore, connect: () => process.nextTick(() => socket.emit('connect')) });
}
