import type { Socket } from 'node:net';
import pg from 'pg';
import { codeOf, messageOf, type Log } from '@crawlfleet/model';
import type { Parameter, Sql } from '../database.ts';
import { SCHEMA_VERSION } from '../migrations/index.ts';
import { ignore, type Connection, type Driver } from './connection.ts';
import { failureBehindPooler, isTransient, unavailable, type Server } from './postgres-errors.ts';
import { CLIENT_OPTIONS, sessionOver } from './session.ts';

const POOL_SIZE = 8;

// Most statements take longer to plan than to run, so one plan serves all values.
// The timeouts make the server drop a frozen or cut-off worker, and so free its locks.
// Limits that the database or role sets for other programs are lifted: a migration or a wait for a lock may be long.
const SET_UP_SESSION = `
  set statement_timeout = 0;
  set lock_timeout = 0;
  select set_config('transaction_timeout', '0', false) where current_setting('transaction_timeout', true) is not null;
  set search_path = crawlfleet;
  set crawlfleet.schema = ${SCHEMA_VERSION};
  set jit = off;
  set plan_cache_mode = force_generic_plan;
  set client_encoding = 'UTF8';
  set datestyle = 'ISO';
  set timezone = 'UTC';
  set default_transaction_isolation = 'read committed';
  set idle_in_transaction_session_timeout = '10s';
  set tcp_keepalives_idle = 10;
  set tcp_keepalives_interval = 5;
  set tcp_user_timeout = '20s';
  select pg_backend_pid() as pid, pg_is_in_recovery() as "isStandby"`;

export interface PoolOptions {
  server: Server;
  config: pg.ClientConfig;
  /** Whether a standby counts as unavailable. */
  needsPrimary: boolean;
  timeoutMs: number;
  log: Log;
}

/** Connections to one server, all with TLS or all without. A failure to connect is thrown as pg gives it. */
export function openPool({ server, config, needsPrimary, timeoutMs, log }: PoolOptions): Driver {
  // Set on each client: as the pool's option, the connect timeout would also apply to waiting for a free client.
  class Client extends pg.Client {
    constructor() {
      super({
        ...CLIENT_OPTIONS,
        fallback_application_name: 'crawlfleet',
        connectionTimeoutMillis: timeoutMs,
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
        ...config,
        // A copy, since pg hides the key in the object that it is given.
        ssl: typeof config.ssl === 'object' && { ...config.ssl },
      });
      this.on('error', ignore);
    }
  }
  const pool = new pg.Pool({ Client, max: POOL_SIZE, idleTimeoutMillis: 60_000 });
  pool.on('error', (error) => log.debug({ reason: messageOf(error) }, 'lost an idle connection to Postgres'));
  const sessions = new WeakMap<pg.PoolClient, WatchedSession>();

  /** Checks over a new connection: on the old one, a long statement and a dead network are both just silence. */
  async function isWorking(pid: number): Promise<boolean> {
    const probe = new Client();
    try {
      await probe.connect();
      const text = `select from pg_stat_activity
        where pid = ${pid} and (wait_event_type is distinct from 'Client' or state_change > now() - interval '1s')`;
      socketOf(probe).setTimeout(timeoutMs, () => socketOf(probe).destroy());
      return (await probe.query(text)).rowCount === 1;
    } catch (error) {
      return codeOf(error) === '53300'; // Too many connections: the server is there.
    } finally {
      probe.end().catch(ignore);
    }
  }

  async function connect(): Promise<Connection> {
    const client = await pool.connect();
    let session = sessions.get(client);
    if (!session) {
      session = new WatchedSession(client, server, timeoutMs, isWorking);
      sessions.set(client, session);
      await session.setUp(needsPrimary);
    }
    return session;
  }

  return { connect, close: () => pool.end() };
}

class WatchedSession implements Connection {
  readonly #client: pg.PoolClient;
  readonly #server: Server;
  readonly #sql: Sql;
  #pid: number | undefined;
  #isPooled = false;
  #unanswered = 0;
  #lostBy: unknown;

  constructor(client: pg.PoolClient, server: Server, timeoutMs: number, isWorking: (pid: number) => Promise<boolean>) {
    this.#client = client;
    this.#server = server;
    this.#sql = sessionOver(client);
    client.on('error', (error) => (this.#lostBy ??= error));
    const socket = socketOf(client);
    const checkSilence = async (): Promise<void> => {
      const { bytesRead } = socket;
      if (this.#unanswered === 0) return;
      const working = this.#pid !== undefined && (await isWorking(this.#pid));
      // If this process was the one that stalled, the answer has already arrived: let it be read first.
      await new Promise(setImmediate);
      if (working || socket.bytesRead > bytesRead) socket.setTimeout(timeoutMs);
      else socket.destroy(new Error('it stopped answering'));
    };
    socket.setTimeout(timeoutMs).on('timeout', () => void checkSilence());
    // After our side has closed, do not wait for the server's: a silent one would keep the process alive.
    socket.once('finish', () => socket.destroy());
  }

  async setUp(needsPrimary: boolean): Promise<void> {
    try {
      const [backend] = await this.query<{ pid: number; isStandby: boolean }>(SET_UP_SESSION);
      if (needsPrimary && backend?.isStandby) throw unavailable(this.#server, 'it is a standby');
      this.#pid = backend?.pid;
      // A pooler greets a client with a process id of its own making. pg does not document `processID`, so
      // test/slow/servers.test.ts checks this behind PgBouncer.
      this.#isPooled = (this.#client as unknown as { processID: number }).processID !== this.#pid;
    } catch (error) {
      this.#client.release(true);
      throw error;
    }
  }

  query<Result>(text: string, parameters?: Parameter[]): Promise<Result[]> {
    return this.#watch(() => this.#sql.query(text, parameters));
  }

  finish<Result>(text: string, parameters?: Parameter[]): Promise<Result[]> {
    return this.query<Result>(text, parameters).finally(() => this.#client.release(this.#lostBy !== undefined));
  }

  release(): void {
    // An answer that is still to come may show that the connection is lost.
    if (this.#unanswered > 0) this.finish('').catch(ignore);
    else this.#client.release(this.#lostBy !== undefined);
  }

  async #watch<Answer>(send: () => Promise<Answer>): Promise<Answer> {
    this.#unanswered++;
    // Statements that are made together leave in one write.
    const socket = socketOf(this.#client);
    socket.cork();
    process.nextTick(() => socket.uncork());
    try {
      return await send();
    } catch (error) {
      if (isTransient(error)) this.#lostBy ??= error;
      if (this.#lostBy) throw unavailable(this.#server, this.#lostBy);
      throw this.#isPooled ? failureBehindPooler(this.#server, error) : error;
    } finally {
      this.#unanswered--;
    }
  }
}

function socketOf(client: pg.Client | pg.PoolClient): Socket {
  return (client as pg.Client).connection.stream as Socket;
}
