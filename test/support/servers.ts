// Postgres and Redis servers, started from the installed binaries.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

export interface ServerOptions {
  /** The address to listen on, 127.0.0.1 by default. */
  host?: string;
  password?: string;
  /** Accept only TLS, with a self-signed certificate for `host`. */
  tls?: boolean;
  /** Further settings, such as `{ 'maxmemory-policy': 'allkeys-lru' }`. */
  settings?: Record<string, string>;
  /** For Postgres: the URL of a primary to copy and follow. */
  standbyOf?: string;
}

export interface TestServer {
  url: string;
  /** The certificate that a client must trust, with `tls`. */
  caFile: string;
  /** Of its main process, while it is up. */
  pid: () => number | undefined;
  /** Stops the server as a crash would. Postgres keeps its data; Redis loses it. */
  down(): Promise<void>;
  /** Starts it again on the same port. */
  up(): Promise<void>;
  /** Stops it for good and removes its files. */
  stop(): Promise<void>;
}

const run = promisify(execFile);

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const versions = fs.existsSync(DEBIAN_POSTGRES) ? fs.readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
const folders = [
  ...(process.env.PATH ?? '').split(path.delimiter),
  ...versions.map((version) => path.join(DEBIAN_POSTGRES, version, 'bin')),
];
const find = (name: string) => folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
const [initdb, postgres, redis] = ['initdb', 'postgres', 'redis-server'].map(find);

/** For `describe.skipIf(!hasServers)`. The run's set-up says how to get them, or fails under CI=true. */
export const hasServers = Boolean(initdb && postgres && redis);

export async function startPostgres(options: ServerOptions = {}): Promise<TestServer> {
  const { host = '127.0.0.1', password, tls, settings } = options;
  const { folder, port, caFile, keyFile } = await prepare(host, tls);
  const data = path.join(folder, 'data');
  const passwordFile = path.join(folder, 'password');
  fs.writeFileSync(passwordFile, password ?? 'unused');
  const account = unprivilegedAccount();
  if (account)
    for (const name of ['', ...fs.readdirSync(folder)]) fs.chownSync(path.join(folder, name), account.uid, account.gid);
  const spawnOptions = { ...account, cwd: folder, env: { ...process.env, LC_ALL: 'C' } };
  const initArguments = ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  if (options.standbyOf) {
    const backup = ['-D', data, '-d', options.standbyOf, '--write-recovery-conf', '--checkpoint=fast', '--no-sync'];
    await run(find('pg_basebackup')!, backup, spawnOptions);
  } else await run(initdb!, [...initArguments, '--pwfile', passwordFile], spawnOptions);
  const rule = `${tls ? 'hostssl' : 'host'} all all all ${password ? 'scram-sha-256' : 'trust'}\n`;
  fs.writeFileSync(path.join(data, 'pg_hba.conf'), rule + rule.replace('all', 'replication'));

  const configuration = {
    listen_addresses: host,
    port,
    unix_socket_directories: '',
    fsync: 'off',
    ...(tls && { ssl: 'on', ssl_cert_file: caFile, ssl_key_file: keyFile }),
    ...settings,
  };
  const args = ['-D', data, ...Object.entries(configuration).map(([name, value]) => `--${name}=${value}`)];
  const user = password ? `postgres:${encodeURIComponent(password)}` : 'postgres';
  const query = tls ? `?sslmode=verify-full&sslrootcert=${encodeURIComponent(caFile)}` : '';
  return {
    url: `postgres://${user}@${host}:${port}/postgres${query}`,
    caFile,
    ...(await supervise(() => spawn(postgres!, args, spawnOptions), 'SIGQUIT', folder)),
  };
}

export async function startRedis(options: ServerOptions = {}): Promise<TestServer> {
  const { host = '127.0.0.1', password, tls, settings } = options;
  const { folder, port, caFile, keyFile } = await prepare(host, tls);
  const tlsSettings = { 'tls-cert-file': caFile, 'tls-key-file': keyFile, 'tls-auth-clients': 'no' };
  const configuration = {
    bind: host,
    save: '',
    'protected-mode': 'no',
    ...(tls ? { port: 0, 'tls-port': port, ...tlsSettings } : { port }),
    ...(password && { requirepass: password }),
    ...settings,
  };
  const args = Object.entries(configuration).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const user = password ? `:${encodeURIComponent(password)}@` : '';
  return {
    url: `${tls ? 'rediss' : 'redis'}://${user}${host}:${port}`,
    caFile,
    ...(await supervise(() => spawn(redis!, args, { cwd: folder }), 'SIGKILL', folder)),
  };
}

export async function startSentinel(): Promise<TestServer> {
  const { folder, port, caFile } = await prepare('127.0.0.1', false);
  fs.writeFileSync(path.join(folder, 'sentinel.conf'), `bind 127.0.0.1\nport ${port}\n`);
  const start = () => spawn(redis!, ['sentinel.conf', '--sentinel'], { cwd: folder });
  return { url: `redis://127.0.0.1:${port}`, caFile, ...(await supervise(start, 'SIGKILL', folder, /Sentinel ID is/)) };
}

/** PgBouncer in front of the database `postgres` of a server without a password. */
export async function startPgBouncer(program: string, serverUrl: string, mode = 'session'): Promise<TestServer> {
  const { folder, port, caFile } = await prepare('127.0.0.1', false);
  const lines = [
    '[databases]',
    `postgres = host=127.0.0.1 port=${new URL(serverUrl).port} user=postgres`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = trust',
    'auth_file = users.txt',
    `pool_mode = ${mode}`,
    'default_pool_size = 60',
    'server_login_retry = 1',
  ];
  fs.writeFileSync(path.join(folder, 'pgbouncer.ini'), `${lines.join('\n')}\n`);
  fs.writeFileSync(path.join(folder, 'users.txt'), '"postgres" ""\n');
  fs.chmodSync(folder, 0o755);
  const start = () => spawn(program, ['pgbouncer.ini'], { ...unprivilegedAccount(), cwd: folder });
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  return { url, caFile, ...(await supervise(start, 'SIGKILL', folder, /process up/)) };
}

/** The migrated database on the shared Postgres, of which each test gets a copy. */
export const TEMPLATE = 'migrated';

export const withDatabase = (serverUrl: string, name: string) => new URL(`/${name}`, serverUrl).href;

/** Runs statements on a connection of their own. */
export async function runSql(url: string, statements: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statements).finally(() => client.end());
}

/** Postgres refuses to run as root. */
function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

async function prepare(host: string, tls: boolean | undefined) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-server-'));
  const caFile = path.join(folder, 'certificate.pem');
  const keyFile = path.join(folder, 'key.pem');
  if (tls) {
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test';
    const files = ['-keyout', keyFile, '-out', caFile];
    await run('openssl', [...request.split(' '), '-addext', `subjectAltName=IP:${host}`, ...files]);
  }
  return { folder, port: await freePort(host), caFile, keyFile };
}

/** Below the range that the system hands out, so that no other socket takes the port while its server is down. */
export async function freePort(host: string): Promise<number> {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    const server = net.createServer().listen(port, host);
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}

async function supervise(
  start: () => ReturnType<typeof spawn>,
  signal: NodeJS.Signals,
  folder: string,
  ready = /ready to accept (read-only )?connections/i,
) {
  let child: ReturnType<typeof spawn> | undefined;
  const kill = () => child?.kill(signal);
  process.on('exit', kill);

  async function up() {
    if (child) return;
    const started = (child = start());
    started.once('exit', () => (child = undefined));
    await new Promise<void>((resolve, reject) => {
      let output: string | undefined = '';
      const read = (text: Buffer) => {
        if (output === undefined || !ready.test((output += text.toString()))) return;
        output = undefined;
        resolve();
      };
      started.stdout?.on('data', read);
      started.stderr?.on('data', read);
      started.once('error', reject).once('close', () => reject(new Error(`The server did not start:\n${output}`)));
    });
  }

  async function down() {
    if (!child) return;
    const exited = once(child, 'exit');
    kill();
    await exited;
  }

  async function stop() {
    await down();
    process.off('exit', kill);
    fs.rmSync(folder, { recursive: true, force: true });
  }

  await up();
  return { pid: () => child?.pid, up, down, stop };
}
