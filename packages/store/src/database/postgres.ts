import type { Socket } from 'node:net';
import { codeOf, CrawlfleetError, messageOf, UsageError, type Log } from '@crawlfleet/model';
import pg from 'pg';
import { SCHEMA_VERSION } from '../migrations/index.ts';
import { ignore, type Connection, type Driver } from './connection.ts';
import type { Parameter, Sql } from './database.ts';
import { connectionFailure, isTransient, unavailable, type Server } from './postgres-errors.ts';
import { CLIENT_OPTIONS, sessionOver } from './session.ts';

const POOL_SIZE = 8;
const OLDEST_POSTGRES = 15;

/** How long a server may stay silent while we connect, or before we ask whether it still works on a statement. */
const SILENCE_TIMEOUT_MS = 5000;

// Most statements take longer to plan than to run, so one plan serves all values.
// The timeouts make the server drop a frozen or cut-off worker, and so free its locks.
const SET_UP_SESSION = `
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
  select pg_backend_pid() as pid`;

export async function openPostgres(url: string, log: Log, timeoutMs = SILENCE_TIMEOUT_MS): Promise<Driver> {
  const { config, server } = readUrl(url, timeoutMs);
  // Set on each client: as the pool's option, the connect timeout would also apply to waiting for a free client.
  class Client extends pg.Client {
    constructor() {
      super(config);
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
    const client = await pool.connect().catch((error: unknown) => Promise.reject(connectionFailure(server, error)));
    let session = sessions.get(client);
    if (!session) {
      session = new WatchedSession(client, server, timeoutMs, isWorking);
      sessions.set(client, session);
      await session.setUp();
    }
    return session;
  }

  try {
    await checkServer(await connect(), server);
  } catch (error) {
    await pool.end();
    throw error;
  }
  return { connect, close: () => pool.end() };
}

class WatchedSession implements Connection {
  readonly #client: pg.PoolClient;
  readonly #server: Server;
  readonly #sql: Sql;
  #pid: number | undefined;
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

  async setUp(): Promise<void> {
    try {
      this.#pid = (await this.query<{ pid: number }>(SET_UP_SESSION))[0]?.pid;
    } catch (error) {
      this.#client.release(true);
      throw error;
    }
  }

  async query<Result>(text: string, parameters?: Parameter[]): Promise<Result[]> {
    this.#unanswered++;
    // Statements that are made together leave in one write.
    const socket = socketOf(this.#client);
    socket.cork();
    process.nextTick(() => socket.uncork());
    try {
      return await this.#sql.query(text, parameters);
    } catch (error) {
      if (isTransient(error)) this.#lostBy ??= error;
      throw this.#lostBy ? unavailable(this.#server, this.#lostBy) : error;
    } finally {
      this.#unanswered--;
    }
  }

  finish<Result>(text: string, parameters?: Parameter[]): Promise<Result[]> {
    return this.query<Result>(text, parameters).finally(() => this.#client.release(this.#lostBy !== undefined));
  }
}

function socketOf(client: pg.Client | pg.PoolClient): Socket {
  return (client as pg.Client).connection.stream as Socket;
}

function readUrl(url: string, timeoutMs: number): { config: pg.ClientConfig; server: Server } {
  const refuse = (cause: string): UsageError =>
    new UsageError('bad_database_url', `The database URL ${cause}.`, 'databaseUrl');
  const form =
    'must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, with any / ? # or @ in the password escaped';
  // An @ after the host is the rest of a password, whose start would be shown as the host.
  if (!/^postgres(ql)?:\/\/[^/?#]*(\/[^?#@]*)?(\?[^#]*)?$/i.test(url)) throw refuse(form);
  const config = {
    ...CLIENT_OPTIONS,
    // sslmode means what it means to psql, so a URL that works there works here.
    connectionString: /[?&]sslmode=(?!no-verify)/.test(url) ? `${url}&uselibpqcompat=true` : url,
    fallback_application_name: 'crawlfleet',
    connectionTimeoutMillis: timeoutMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  try {
    const { host, port, user, database } = new pg.Client(config);
    return { config, server: { address: `${host}:${port}`, user, database } };
  } catch (error) {
    throw refuse(error instanceof TypeError || error instanceof URIError ? form : `is unusable: ${messageOf(error)}`);
  }
}

async function checkServer(connection: Connection, { address, database }: Server): Promise<void> {
  const [found] = await connection.finish<{ version: number; encoding: string }>(
    "select current_setting('server_version_num')::int / 10000 as version, current_setting('server_encoding') as encoding",
  );
  if (found && found.version < OLDEST_POSTGRES) {
    throw new CrawlfleetError(
      'database_too_old',
      `Postgres at ${address} is version ${found.version}, and crawlfleet needs ${OLDEST_POSTGRES} or later.`,
    );
  }
  if (found?.encoding !== 'UTF8') {
    throw new CrawlfleetError(
      'database_encoding',
      `The database "${database}" is encoded in ${found?.encoding}, and crawlfleet needs one created with ENCODING 'UTF8'.`,
    );
  }
}
